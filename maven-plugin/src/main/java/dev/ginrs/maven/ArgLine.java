package dev.ginrs.maven;

import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.codehaus.plexus.util.cli.CommandLineUtils;

/** Turns Surefire's argLine into arguments for workers. */
final class ArgLine {
    private static final Pattern PLACEHOLDER = Pattern.compile("[@$]\\{[^}]*}");
    /** Coverage would slow the workers and overwrite the build's figures, and a debugger would wait for a client. */
    private static final Pattern UNWANTED_AGENT = Pattern.compile(
            "(?i)-javaagent:([^=]*[/\\\\])?[^/\\\\=]*jacoco[^/\\\\=]*(=.*)?|-agentlib:jdwp.*|-Xrunjdwp.*");

    private ArgLine() {
    }

    /** Placeholders that stand for whole arguments, and that nothing sets, go to {@code dropped}. */
    static List<String> parse(String line, Properties late, Consumer<String> dropped) {
        String resolved = line;
        for (String name : late.stringPropertyNames()) {
            resolved = resolved.replace("@{" + name + "}", late.getProperty(name));
        }
        return wanted(split(inFirstFork(resolved).replaceAll("\\s", " "))
                .map(argument -> withoutUnset(argument, dropped)).collect(Collectors.toList()));
    }

    static List<String> wanted(List<String> arguments) {
        return arguments.stream().filter(argument -> !argument.isEmpty() && !UNWANTED_AGENT.matcher(argument).matches())
                .collect(Collectors.toList());
    }

    static String inFirstFork(String text) {
        return text.replaceAll("[@$]\\{surefire\\.(forkNumber|threadNumber)}", "1");
    }

    private static Stream<String> split(String line) {
        try {
            return Stream.of(CommandLineUtils.translateCommandline(line));
        } catch (Exception unbalanced) {
            throw new UnusableBuild("cannot split Surefire's argLine", unbalanced);
        }
    }

    /** Java would take `@{argLine}` for a file of arguments, and `${argLine}` for the main class. */
    private static String withoutUnset(String argument, Consumer<String> dropped) {
        Matcher unset = PLACEHOLDER.matcher(argument);
        while (unset.lookingAt()) {
            dropped.accept(unset.group());
            unset.region(unset.end(), argument.length());
        }
        return argument.substring(unset.regionStart());
    }
}
