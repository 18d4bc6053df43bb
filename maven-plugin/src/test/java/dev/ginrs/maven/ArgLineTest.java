package dev.ginrs.maven;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ArgLineTest {
    private final Properties late = new Properties();
    private final List<String> dropped = new ArrayList<>();

    private List<String> parse(String line) {
        return ArgLine.parse(line, late, dropped::add);
    }

    @Test
    void latePropertiesAreResolved() {
        late.setProperty("argLine", "-Xmx256m -Da=$1");
        assertEquals(asList("-Xmx256m", "-Da=$1", "-Dfork=1"), parse("@{argLine}\n\t-Dfork=${surefire.forkNumber}"));
    }

    @Test
    void unsetPlaceholdersAreDroppedAndReported() {
        assertEquals(asList("-ea", "-Dkept=${text}"), parse("@{argLine} ${a}${b}-ea -Dkept=${text}"));
        assertEquals(asList("@{argLine}", "${a}", "${b}"), dropped);
    }

    @Test
    void onlyCoverageAndDebuggingAgentsAreRemoved() {
        String mockito = "-javaagent:/home/jacoco/mockito-core.jar=x/jacoco";
        assertEquals(asList(mockito), parse("\"-javaagent:/my repo/org.jacoco.agent-runtime.jar=destfile=/t/x.exec\" "
                + "-javaagent:jacocoagent.jar -agentlib:jdwp=suspend=y " + mockito));
    }

    @Test
    void unbalancedQuotesAreRefused() {
        assertThrows(UnusableBuild.class, () -> parse("-Da=\"b"));
    }

    @Test
    void quotedArgumentsComeBackWhole() {
        Random random = new Random(1);
        String alphabet = "ab =/\\'$-";
        for (int round = 0; round < 200; round++) {
            List<String> arguments = new ArrayList<>();
            for (int count = random.nextInt(5); count > 0; count--) {
                arguments.add(random.ints(random.nextInt(8), 0, alphabet.length())
                        .mapToObj(at -> alphabet.substring(at, at + 1)).collect(Collectors.joining("", "-D", "")));
            }
            String line = arguments.stream().map(each -> '"' + each + '"').collect(Collectors.joining(" "));
            assertEquals(arguments, parse(line));
        }
    }
}
