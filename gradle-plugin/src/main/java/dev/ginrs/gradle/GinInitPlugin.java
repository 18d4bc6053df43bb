package dev.ginrs.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.invocation.Gradle;

/** Applies {@link GinPlugin} from an init script, late enough for a build that applies it itself to come first. */
public final class GinInitPlugin implements Plugin<Gradle> {
    @Override
    public void apply(Gradle gradle) {
        boolean isIncludedBuild = gradle.getParent() != null;
        if (!isIncludedBuild) {
            // On demand, Gradle would look for the tasks before it has evaluated the projects.
            gradle.getStartParameter().setConfigureOnDemand(false);
            gradle.projectsEvaluated(build -> build.getRootProject().getPluginManager().apply(GinPlugin.class));
        }
    }
}
