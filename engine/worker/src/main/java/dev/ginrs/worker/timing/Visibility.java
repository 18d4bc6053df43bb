package dev.ginrs.worker.timing;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.ClassStore;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;

/** What source in one package can name, when it is compiled against the project's main classes. */
final class Visibility {
    final String home;

    Visibility(Class<?> neighbour) {
        home = packageOf(neighbour);
    }

    boolean sees(Class<?> type) {
        if (type.isArray()) {
            return sees(type.getComponentType());
        }
        ClassStore classes = Session.current().classes();
        boolean test = classes.bytes(type.getName()) != null && !classes.isMain(type.getName());
        boolean internal = Access.isJdk(type) && !type.getName().startsWith("java");
        return type.isPrimitive() || !test && !internal && type.getCanonicalName() != null
                && allows(type.getModifiers(), type)
                && (type.getEnclosingClass() == null || sees(type.getEnclosingClass()));
    }

    boolean sees(Member member) {
        return sees(member.getDeclaringClass()) && allows(member.getModifiers(), member.getDeclaringClass());
    }

    String nameOf(Class<?> type) throws Unrecordable {
        if (!sees(type)) {
            throw new Unrecordable("a benchmark cannot name the class " + type.getName());
        }
        String name = type.getCanonicalName();
        return packageOf(type).equals(home) ? name.substring(home.length() + 1)
                : type == String.class || type == Object.class || type == Object[].class ? type.getSimpleName() : name;
    }

    private boolean allows(int modifiers, Class<?> owner) {
        return Modifier.isPublic(modifiers) || !Modifier.isPrivate(modifiers) && packageOf(owner).equals(home);
    }

    private static String packageOf(Class<?> type) {
        return type.getName().substring(0, Math.max(0, type.getName().lastIndexOf('.')));
    }
}
