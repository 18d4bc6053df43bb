package dev.ginrs.gradle;

import com.google.gson.Gson;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.gradle.api.Task;
import org.gradle.api.provider.Provider;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;

/** Carries each project's {@link Part} to the run, since a task may resolve only its own project's dependencies. */
final class Parts {
    private static final Gson JSON = new Gson();

    private final Provider<? extends Supplier<Map<String, String>>> store;

    Parts(Task user) {
        // One user at a time, so that two jobs never disturb each other's timings.
        Provider<Store> service = user.getProject().getGradle().getSharedServices()
                .registerIfAbsent("ginParts", Store.class, spec -> spec.getMaxParallelUsages().set(1));
        user.usesService(service);
        store = service;
    }

    void put(Part part) {
        store.get().get().put(part.path, JSON.toJson(part));
    }

    Optional<Part> get(String path) {
        return Optional.ofNullable(JSON.fromJson(store.get().get().get(path), Part.class));
    }

    /** Sibling projects may each load the plugin anew, so only the JDK's types pass between them. */
    public abstract static class Store
            implements BuildService<BuildServiceParameters.None>, Supplier<Map<String, String>> {
        private final Map<String, String> byPath = new ConcurrentHashMap<>();

        @Override
        public Map<String, String> get() {
            return byPath;
        }
    }
}
