package dev.ginrs.worker.generate;

import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Hierarchy;
import dev.ginrs.worker.inputs.JdkMakers;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The members of a class under test, and those that make and set up what they take. */
final class Api {
    private static final int DEEPEST = 3;
    private static final int MOST_SUBTYPES = 8;
    private static final int MOST_OF_A_KIND = 30;
    private static final int MOST_OF_A_FUNCTION = 2;
    private static final int MOST_MEMBERS = 3000;
    private static final String GETTER = "(get|is|has)[A-Z].*|size|length|toString";
    private static final String JDK_GETTER = "toString|size|toByteArray|getMessage|getTime|isPresent|hasNext";

    final TypeTable types;
    final Map<String, ApiMember> members = new LinkedHashMap<>();
    private final Visibility visibility;
    private final ClassLoader loader;
    private final ClassFiles classFiles;
    private final Hierarchy hierarchy;
    private final Surroundings surroundings;
    private final Map<Class<?>, Integer> wanted = new HashMap<>();
    private final Deque<Class<?>> pending = new ArrayDeque<>();
    private final Map<Class<?>, Integer> inspected = new HashMap<>();
    private final Set<Class<?>> returned = new HashSet<>();

    /** Takes the class under test with those within it, and all main classes of its module. */
    Api(List<String> nest, List<String> classes, ClassLoader loader, ClassFiles classFiles) {
        this.loader = loader;
        this.classFiles = classFiles;
        types = new TypeTable(nest.get(0));
        visibility = types.visibility;
        hierarchy = new Hierarchy(classes);
        surroundings = new Surroundings(nest, classes, classFiles, loader, hierarchy);
    }

    void addFocus(Class<?> type) {
        if (visibility.sees(type) && !type.isAnnotation()) {
            constructors(type).forEach(constructor -> add(constructor, type, 0).ifPresent(it -> it.focus = true));
            methods(type).filter(Api::isProjects).forEach(method -> add(method, type, 0)
                    .ifPresent(member -> member.focus = method.getDeclaringClass() == type));
            want(type, 0);
            inspect(type, 1);
        }
    }

    void addCallers() {
        surroundings.callers().forEach(method -> {
            try {
                add(method, method.getDeclaringClass(), 0).ifPresent(member -> member.caller = true);
            } catch (LinkageError | TypeNotPresentException optionalLibraryIsAbsent) {
                // The class is tested without this caller.
            }
        });
    }

    void want(Class<?> type, int depth) {
        if (type.isArray()) {
            want(type.getComponentType(), depth);
        } else if (!type.isPrimitive() && depth <= DEEPEST && wanted.putIfAbsent(type, depth) == null) {
            pending.add(type);
        }
    }

    /** Adds the ways to make each type that is wanted, the nearest first. */
    void complete() {
        while (!pending.isEmpty() && members.size() < MOST_MEMBERS) {
            Class<?> type = pending.remove();
            try {
                addSources(type, wanted.get(type));
            } catch (LinkageError | TypeNotPresentException optionalLibraryIsAbsent) {
                // Its parameters get null.
            }
        }
    }

    private void addSources(Class<?> type, int depth) {
        boolean isVague = type == Object.class || type == Serializable.class || type == Cloneable.class;
        if (isVague || !visibility.sees(type) || type == String.class || type == Class.class) {
            return;
        }
        if (type.getClassLoader() != null || type.isEnum() || Throwable.class.isAssignableFrom(type)) {
            addOwnSources(type, depth);
        }
        JdkMakers.forTests(type).forEach(source -> {
            Class<?> owner = source.getDeclaringClass();
            if (source instanceof Field) {
                add((Field) source);
            } else {
                add((Executable) source, owner, Math.min(depth, DEEPEST - 1));
                inspect(owner, 0);
            }
        });
        if (type.isInterface() || Classes.isAbstract(type) || depth < 2 && Classes.isMain(type)) {
            hierarchy.subtypes(type.getName()).stream().map(name -> Classes.find(name, loader))
                    .filter(Objects::nonNull)
                    .filter(visibility::sees).filter(subtype -> !Classes.isAbstract(subtype))
                    .limit(type == Comparable.class ? 0 : MOST_SUBTYPES).forEach(subtype -> want(subtype, depth + 1));
        }
        addStub(type, depth);
    }

    private void addOwnSources(Class<?> type, int depth) {
        constructors(type).limit(MOST_OF_A_KIND).forEach(constructor -> add(constructor, type, depth));
        boolean isBuilder = type.getSimpleName().endsWith("Builder");
        for (Class<?> holder : Stream.concat(Stream.of(type), companions(type)).collect(Collectors.toList())) {
            Stream.of(holder.getDeclaredFields()).filter(field -> type.isAssignableFrom(field.getType()))
                    .sorted(Comparator.comparing(Field::getName)).limit(type.isEnum() ? MOST_MEMBERS : MOST_OF_A_KIND)
                    .forEach(this::add);
            methods(holder).filter(method -> type.isAssignableFrom(method.getReturnType()))
                    .filter(method -> Classes.isStatic(method) ? !type.isEnum() : holder != type)
                    .limit(MOST_OF_A_KIND).forEach(method -> add(method, holder, depth));
        }
        if (Classes.isMain(type) && !type.isEnum() && (depth < 2 || isBuilder)) {
            surroundings.parsers(type).forEach(method -> add(method, method.getDeclaringClass(), depth));
            methods(type).filter(method -> isProjects(method) && method.getParameterCount() > 0)
                    .filter(method -> !Classes.isStatic(method))
                    .filter(method -> method.getReturnType() == void.class || method.getReturnType() == type
                            || method.getName().matches("(add|put|set).*"))
                    .limit(MOST_OF_A_KIND).forEach(method -> add(method, type, depth + 1));
        }
    }

    /** Classes that are likely to make a type: its builder, its outer class, and its plural or factory. */
    private Stream<Class<?>> companions(Class<?> type) {
        Stream<Class<?>> namesakes = Stream.of("$Builder", "Builder", "s", "Factory")
                .map(suffix -> Classes.find(type.getName() + suffix, loader));
        return Stream.concat(namesakes, Stream.of(type.getEnclosingClass()))
                .filter(other -> other != null && other.getClassLoader() != null && visibility.sees(other));
    }

    private void addStub(Class<?> type, int depth) {
        Optional<Constructor<?>> constructor = Stubs.constructorOf(type, visibility);
        List<Method> methods = Stubs.abstractMethods(type);
        if (!constructor.isPresent() || !Stubs.canImplement(type, methods, visibility)) {
            return;
        }
        ApiMember stub = describe(constructor.get(), type);
        stub.kind = "stub";
        methods.forEach(method -> stub.overrides.add(describeOverride(method, type)));
        stub.overrides.stream().map(each -> each.result).filter(Objects::nonNull).forEach(stub.parameters::add);
        if (stub.overrides.stream().allMatch(Api::isNamable)) {
            admit(stub, depth);
        }
    }

    /** A raw type's methods are erased, whatever its supertypes' arguments. */
    private ApiMember describeOverride(Method method, Class<?> type) {
        ApiMember member = describe(method, type);
        member.parameters.remove(0);
        if (type.getTypeParameters().length > 0) {
            member.parameters.clear();
            Stream.of(method.getParameterTypes()).forEach(each -> member.parameters.add(types.resolve(each, type)));
            member.result = member.result == null ? null : types.resolve(method.getReturnType(), type);
        }
        return member;
    }

    /** A list of the project's objects gets a {@code get} of its own, whose result is cast to their type. */
    private void inspect(TypeTable.Ty type, int depth) {
        inspect(type.erased, depth);
        if (depth >= 0 && type.erased == List.class && !type.arguments.isEmpty()
                && Classes.isMain(type.arguments.get(0).erased)) {
            Method method = methods(List.class).filter(each -> each.getName().equals("get")).findAny().get();
            ApiMember get = describe(method, List.class);
            get.result = types.resolve(type.arguments.get(0).erased, List.class);
            get.result.open = true;
            get.inspector = true;
            admit(get, DEEPEST);
            inspect(get.result.erased, depth);
        }
    }

    /** Adds the getters of a type, and those of what they give, down to a depth. */
    private void inspect(Class<?> type, int depth) {
        if (type.isArray() || type.isPrimitive() || !visibility.sees(type) || inspected.getOrDefault(type, -1) >= depth
                || type.getName().matches("java\\.lang\\.(?!StringBu)\\w+")) {
            return;
        }
        inspected.put(type, depth);
        try {
            Stream<Optional<ApiMember>> found = Stream.concat(getters(type).map(getter -> add(getter, type, DEEPEST)),
                    readableFields(type).map(field -> admit(describe(field), DEEPEST)));
            found.collect(Collectors.toList()).forEach(each -> each.ifPresent(member -> {
                member.inspector = true;
                inspect(member.result, depth - 1);
            }));
        } catch (LinkageError | TypeNotPresentException optionalLibraryIsAbsent) {
            // Its state goes unseen.
        }
    }

    /** A container's interface leaves {@code toString} to Object, and only that shows the project's objects in it. */
    private Stream<Method> getters(Class<?> type) {
        Set<String> fields = Stream.of(type.getDeclaredFields()).map(Field::getName).collect(Collectors.toSet());
        boolean isContainer = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        return Stream.concat(methods(type), Stream.of(Object.class.getMethods()).filter(it -> isContainer))
                .filter(method -> method.getParameterCount() == 0 && method.getReturnType() != void.class)
                .filter(method -> !Classes.isStatic(method))
                .filter(method -> isProjects(method)
                        ? method.getName().matches(GETTER) || fields.contains(method.getName())
                        : method.getName().matches(JDK_GETTER) && !type.isEnum())
                .limit(MOST_OF_A_KIND);
    }

    private Stream<Field> readableFields(Class<?> type) {
        return Stream.of(type.getDeclaredFields())
                .filter(field -> Classes.isMain(type) && !Classes.isStatic(field) && !field.isSynthetic())
                .filter(visibility::allows).sorted(Comparator.comparing(Field::getName)).limit(MOST_OF_A_KIND);
    }

    private Stream<Constructor<?>> constructors(Class<?> type) {
        return Stream.of(type.getDeclaredConstructors())
                .filter(constructor -> !Classes.isAbstract(type) && !Types.isInner(type))
                .sorted(Comparator.comparing(Constructor::toString));
    }

    /**
     * Lists the type's own methods and the inherited ones but those of Object, each once, in an order that every JVM
     * agrees on.
     */
    private Stream<Method> methods(Class<?> type) {
        Set<String> seen = new HashSet<>();
        return Types.supertypes(type).filter(each -> each != Object.class)
                .flatMap(each -> Stream.of(each.getDeclaredMethods()).sorted(Comparator.comparing(Method::toString)))
                .filter(method -> !method.isSynthetic() && !method.getName().matches("finalize|main"))
                .filter(method -> !Classes.isStatic(method) || method.getDeclaringClass() == type)
                .filter(method -> seen.add(method.getName() + Stream.of(method.getGenericParameterTypes())
                        .map(each -> types.resolve(each, type).erased).collect(Collectors.toList())))
                .collect(Collectors.toList()).stream();
    }

    private void add(Field field) {
        if (Classes.isConstant(field) && visibility.allows(field)) {
            admit(describe(field), DEEPEST);
        }
    }

    private Optional<ApiMember> add(Executable executable, Class<?> owner, int depth) {
        Class<?> declarer = executable.getDeclaringClass();
        boolean isReachable = declarer.getClassLoader() != null || visibility.sees(declarer);
        if (executable.isSynthetic() || !isReachable || !visibility.allows(executable)
                || executable instanceof Method && classFiles.setsStatics((Method) executable)) {
            return Optional.empty();
        }
        ApiMember member = describe(executable, owner);
        if (member.result != null && member.result.name == null) {
            member.result = types.resolve(Object.class, owner);
        }
        if (depth == 0) {
            member.parameters.stream().map(it -> it.erased).filter(Classes::isMain).forEach(it -> inspect(it, 0));
        }
        if (depth == 0 && member.result != null) {
            inspect(member.result, 1);
            addDeferredWork(member.result.erased);
        }
        return admit(member, depth);
    }

    /** A function or an iterator that the class returns does its work only once it is called. */
    private void addDeferredWork(Class<?> type) {
        if (type.isInterface() && visibility.sees(type) && returned.add(type)) {
            List<Method> methods = Stubs.abstractMethods(type);
            if (methods.size() <= MOST_OF_A_FUNCTION) {
                methods.forEach(method -> add(method, type, 0));
            }
        }
    }

    private Optional<ApiMember> admit(ApiMember member, int depth) {
        if (!isNamable(member)) {
            return Optional.empty();
        }
        for (TypeTable.Ty parameter : member.parameters) {
            want(parameter.erased, depth + 1);
            parameter.arguments.forEach(argument -> want(argument.erased, depth + 1));
        }
        return Optional.of(members.computeIfAbsent(member.key(), key -> member));
    }

    private static boolean isNamable(ApiMember member) {
        return member.parameters.stream().allMatch(type -> type.name != null)
                && (member.result == null || member.result.name != null);
    }

    private ApiMember describe(Field field) {
        Class<?> owner = field.getDeclaringClass();
        ApiMember member = new ApiMember();
        member.readsField = !Classes.isStatic(field);
        member.kind = member.readsField ? "instance" : "field";
        member.owner = types.note(owner);
        member.declarer = member.owner;
        member.name = field.getName();
        member.signature = Collections.emptyList();
        member.result = types.resolve(field.getType(), owner);
        if (member.readsField) {
            member.parameters.add(types.resolve(owner, owner));
        }
        return member;
    }

    private ApiMember describe(Executable executable, Class<?> owner) {
        ApiMember member = new ApiMember();
        boolean isMethod = executable instanceof Method;
        member.kind = !isMethod ? "constructor" : Classes.isStatic(executable) ? "static" : "instance";
        member.owner = types.note(owner);
        member.declarer = executable.getDeclaringClass().getName();
        member.name = isMethod ? executable.getName() : "<init>";
        member.signature =
                Stream.of(executable.getParameterTypes()).map(Class::getTypeName).collect(Collectors.toList());
        if (member.kind.equals("instance")) {
            member.parameters.add(types.resolve(owner, owner));
        }
        Stream.of(executable.getParameters())
                .forEach(parameter -> member.parameters.add(types.resolve(parameter.getParameterizedType(), owner)));
        // A stub of an interface has the constructor of Object.
        Type result = isMethod ? Types.result(executable) : owner;
        member.result = result == void.class ? null : types.resolve(result, owner);
        if (isMethod && member.result != null && member.result.erased != ((Method) executable).getReturnType()) {
            member.result.open |= owner.getTypeParameters().length > 0;
        }
        Stream<Executable> namesakes = !isMethod ? Stream.of(owner.getDeclaredConstructors())
                : Types.supertypes(owner).flatMap(type -> Stream.of(type.getDeclaredMethods()));
        member.overloaded = executable.isVarArgs() || namesakes.anyMatch(other -> !other.isSynthetic()
                && other.getName().equals(executable.getName())
                && other.getParameterCount() == executable.getParameterCount()
                && !Arrays.equals(other.getParameterTypes(), executable.getParameterTypes()));
        member.checked = Stream.of(executable.getExceptionTypes())
                .filter(type -> !RuntimeException.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type))
                .map(type -> Exception.class.isAssignableFrom(type) ? "Exception" : "Throwable")
                .max(Comparator.naturalOrder()).orElse(null);
        return member;
    }

    private static boolean isProjects(Method method) {
        return Classes.isMain(method.getDeclaringClass());
    }
}
