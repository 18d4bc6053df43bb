import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openrewrite.InMemoryExecutionContext;
import org.openrewrite.Recipe;
import org.openrewrite.Result;
import org.openrewrite.ScanningRecipe;
import org.openrewrite.SourceFile;
import org.openrewrite.Tree;
import org.openrewrite.config.Environment;
import org.openrewrite.config.OptionDescriptor;
import org.openrewrite.internal.InMemoryLargeSourceSet;
import org.openrewrite.java.JavaParser;
import org.openrewrite.java.marker.JavaSourceSet;
import org.openrewrite.java.marker.JavaVersion;
import org.openrewrite.java.tree.J;

/** Runs recipes, and answers requests in the form that gin's manual gives. Its arguments name the recipes. */
public final class OpenRewriteEngine {
    private static final String STATIC_ANALYSIS = "org.openrewrite.staticanalysis";
    /** These are meant to change what a program does, so they run only if they are named. */
    private static final String CHANGING = ".*\\.(AtomicPrimitiveEqualsUsesGet|AvoidBoxedBooleanExpressions"
            + "|BigDecimalDoubleConstructorRecipe|CovariantEquals|ExplicitCharsetOnStringGetBytes|FallThrough"
            + "|FixStringFormatExpressions|IndexOfShouldNotCompareGreaterThanZero|MaskCreditCardNumbers"
            + "|NewStringBuilderBufferWithCharArgument|NoEqualityInForCondition|ReferentialEqualityToObjectEquals"
            + "|Remove(HashCode|ToString)CallsFromArrayInstances|RemoveSystemOutPrintln|ReplaceWeekYearWithYear"
            + "|RenameMethodsNamedHashcodeEqualOrToString|SortedSetStreamToLinkedHashSet|StringLiteralEquality"
            + "|UseSystemLineSeparator|AnnotateNullableMethods|HideUtilityClassConstructor)";

    private final Path folder = Path.of(System.getenv("GIN_SOURCES"));
    private final Map<String, Recipe> recipes = new TreeMap<>();
    /** A recipe that looks across files runs once on all of them. */
    private final Map<Recipe, List<Result>> acrossFiles = new HashMap<>();
    private final List<Throwable> errors = new ArrayList<>();
    private List<SourceFile> parsed;
    private String parsedFor = "";

    private OpenRewriteEngine(String[] names) {
        String[] packages = names.length == 0 ? new String[] {STATIC_ANALYSIS} : new String[0];
        for (Recipe recipe : Environment.builder().scanRuntimeClasspath(packages).build().listRecipes()) {
            String name = recipe.getName();
            boolean isDefault = name.startsWith(STATIC_ANALYSIS) && !name.matches(CHANGING)
                    && recipe.getRecipeList().isEmpty()
                    && recipe.getDescriptor().getOptions().stream().noneMatch(OptionDescriptor::isRequired);
            boolean isNamed =
                    Stream.of(names).anyMatch(it -> name.equals(it) || name.equals(STATIC_ANALYSIS + "." + it));
            if (names.length == 0 ? isDefault : isNamed) {
                recipes.put(name, recipe);
            }
        }
    }

    public static void main(String[] names) throws IOException {
        PrintStream replies = new PrintStream(System.out, true, "UTF-8");
        System.setOut(System.err);
        OpenRewriteEngine engine = new OpenRewriteEngine(names);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(engine.reply(line.split("\t", -1)).replaceAll("\\R", " "));
        }
    }

    private String reply(String[] request) throws IOException {
        if (request[0].equals("list")) {
            return "done\t" + String.join(" ", recipes.keySet());
        }
        parse(request[5], request[6]);
        errors.clear();
        Path path = Path.of(request[1]);
        List<SourceFile> file = parsed.stream()
                .filter(it -> it.getSourcePath().equals(path) && it instanceof J.CompilationUnit)
                .collect(Collectors.toList());
        if (file.isEmpty()) {
            // A build's run of recipes also leaves such a file as it is.
            return "done";
        }
        Recipe recipe = recipes.get(request[0]);
        List<Result> results = looksAcrossFiles(recipe)
                ? acrossFiles.computeIfAbsent(recipe, key -> run(key, parsed)) : run(recipe, file);
        if (!errors.isEmpty()) {
            acrossFiles.remove(recipe);
            Throwable cause = errors.get(0);
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            return "crashed\t" + cause + "\t"
                    + Stream.of(cause.getStackTrace()).limit(8).map(String::valueOf).collect(Collectors.joining("\t"));
        } else if (results.stream().anyMatch(it -> it.getBefore() == null || it.getAfter() == null
                || !it.getBefore().getSourcePath().equals(it.getAfter().getSourcePath()))) {
            return "refused\tIt adds, moves or deletes files.";
        } else if (results.stream().anyMatch(it -> it.getBefore().getSourcePath().equals(path))) {
            for (Result result : results) {
                Path written = Path.of(System.getenv("GIN_RESULTS")).resolve(result.getAfter().getSourcePath());
                Files.createDirectories(written.getParent());
                Files.writeString(written, result.getAfter().printAll());
            }
        }
        return "done";
    }

    private static boolean looksAcrossFiles(Recipe recipe) {
        return recipe instanceof ScanningRecipe
                || recipe.getRecipeList().stream().anyMatch(OpenRewriteEngine::looksAcrossFiles);
    }

    private List<Result> run(Recipe recipe, List<SourceFile> files) {
        return recipe.run(new InMemoryLargeSourceSet(files), new InMemoryExecutionContext(errors::add))
                .getChangeset().getAllResults();
    }

    /** The markers are those that the build plugins add, and that recipes ask for. */
    private void parse(String release, String classpath) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(folder)) {
            files = all.filter(Files::isRegularFile).sorted().collect(Collectors.toList());
        }
        StringBuilder state = new StringBuilder(release + classpath);
        for (Path file : files) {
            state.append(file).append(Files.getLastModifiedTime(file));
        }
        if (!parsedFor.contentEquals(state)) {
            List<Path> libraries = Stream.of(classpath.split(File.pathSeparator)).filter(it -> !it.isEmpty())
                    .map(Path::of).collect(Collectors.toList());
            JavaVersion version = new JavaVersion(Tree.randomId(), release, "", release, release);
            JavaSourceSet main = new JavaSourceSet(Tree.randomId(), "main", List.of(), Map.of());
            parsed = JavaParser.fromJavaVersion().classpath(libraries).charset(StandardCharsets.UTF_8).build()
                    .parse(files, folder, new InMemoryExecutionContext())
                    .<SourceFile>map(it -> it.withMarkers(it.getMarkers().add(version).add(main)))
                    .collect(Collectors.toList());
            parsedFor = state.toString();
            acrossFiles.clear();
        }
    }
}
