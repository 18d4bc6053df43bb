package bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.semver4j.Semver;

/** Parses and sorts 300 releases, and finds which of them satisfy a dependent's range. */
final class Versioning implements Callable<List<Object>> {
    private final Input input = new Input();
    private final List<String> releases = Input.list(300, this::release);
    private final List<String> ranges = Input.list(releases.size(), this::range);

    @Override
    public List<Object> call() {
        List<Semver> versions = new ArrayList<>();
        for (String release : releases) {
            versions.add(new Semver(release));
        }
        Collections.sort(versions);
        List<Object> output = new ArrayList<>(versions);
        for (int index = 0; index < versions.size(); index++) {
            output.add(versions.get(index).isStable());
            output.add(versions.get(index).satisfies(ranges.get(index)));
        }
        return output;
    }

    private String release() {
        String early = input.oneIn(4) ? "-" + input.oneOf("alpha", "beta", "rc") + "." + input.between(1, 12) : "";
        String build = input.oneIn(10) ? "+sha" + Integer.toHexString(input.between(1 << 24, 1 << 28)) : "";
        return numbers() + early + build;
    }

    private String range() {
        String between = ">=" + numbers() + " <" + input.between(3, 6) + ".0.0";
        return input.oneOf("^" + numbers(), "^" + numbers(), "~" + numbers(), between, input.between(0, 4) + ".x");
    }

    private String numbers() {
        return input.between(0, 4) + "." + input.between(0, 20) + "." + input.between(0, 12);
    }
}
