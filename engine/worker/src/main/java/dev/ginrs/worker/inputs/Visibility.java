package dev.ginrs.worker.inputs;

import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;

/** What source in one package can name, when it is compiled against the project's main classes. */
public final class Visibility {
    /** Proxies and mocks have no class file, so javac does not know them. */
    private static final ClassValue<Boolean> HAS_FILE = Classes.cache(type -> Classes.isMain(type)
            || ClassLoader.getSystemResource(type.getName().replace('.', '/') + ".class") != null);

    public final String home;

    /** Takes the binary name of any class in the package. */
    public Visibility(String neighbour) {
        home = packageOf(neighbour);
    }

    public boolean sees(Class<?> type) {
        if (type.isArray()) {
            return sees(type.getComponentType());
        }
        return type.isPrimitive() || type.getCanonicalName() != null && !type.isSynthetic() && !Classes.isTest(type)
                && (type.getClassLoader() == null ? type.getName().startsWith("java") : HAS_FILE.get(type))
                && allows(type.getModifiers(), type)
                && (type.getEnclosingClass() == null || sees(type.getEnclosingClass()));
    }

    public boolean sees(Member member) {
        return sees(member.getDeclaringClass()) && allows(member);
    }

    public String nameOf(Class<?> type) throws Unrecordable {
        if (!sees(type)) {
            throw new Unrecordable("a benchmark cannot name the class " + type.getName());
        }
        String name = type.getCanonicalName();
        return packageOf(type.getName()).equals(home) ? name.substring(home.length() + 1)
                : type == String.class || type == Object.class || type == Object[].class ? type.getSimpleName() : name;
    }

    /** Goes by the modifiers of the member alone, since source may reach it through a subclass. */
    public boolean allows(Member member) {
        return allows(member.getModifiers(), member.getDeclaringClass());
    }

    private boolean allows(int modifiers, Class<?> owner) {
        return Modifier.isPublic(modifiers) || !Modifier.isPrivate(modifiers)
                && packageOf(owner.getName()).equals(home);
    }

    private static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('.')));
    }
}
