package dev.ginrs.worker.generate;

import dev.ginrs.worker.calls.Classes;
import java.lang.reflect.AccessibleObject;
import java.util.ArrayList;
import java.util.List;

/** Something that a statement can call, as the engine's {@code generate::ApiMember} has it. */
final class ApiMember {
    /** This is one of constructor, static, instance, field and stub. */
    String kind;
    /** This is the type that a test names. */
    String owner;
    String name;
    String declarer;
    /** These are the erased types of the declared parameters. */
    List<String> signature;
    /** An instance method's receiver comes first. A stub's constructor is followed by what its methods return. */
    List<TypeTable.Ty> parameters = new ArrayList<>();
    TypeTable.Ty result;
    /** These are a stub's abstract methods. */
    final List<ApiMember> overrides = new ArrayList<>();
    boolean overloaded;
    /** This is the most general of the checked exceptions that it declares: Exception, Throwable, or null. */
    String checked;
    /** It belongs to the class under test. */
    boolean focus;
    /** It belongs to another class, and may lead to the class under test. */
    boolean caller;
    /** It only tells something about its receiver. */
    boolean inspector;
    /** It stands for a getter of a field that a test can read. */
    boolean readsField;

    String key() {
        String cast = result != null && result.open ? result.name : "";
        return kind + " " + owner + "." + name + (readsField ? "" : signature) + cast;
    }

    AccessibleObject find(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = Classes.named(declarer, loader);
        Class<?>[] erased = new Class<?>[signature.size()];
        for (int index = 0; index < erased.length; index++) {
            erased[index] = Classes.named(signature.get(index), loader);
        }
        AccessibleObject found = kind.equals("field") || readsField ? type.getDeclaredField(name)
                : name.equals("<init>") ? type.getDeclaredConstructor(erased) : type.getDeclaredMethod(name, erased);
        if (type.getClassLoader() != null && !kind.equals("stub")) {
            found.setAccessible(true);
        }
        return found;
    }
}
