package dev.ginrs.worker.jfr;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.boundary.Mix;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;

/** Samples a workload on all threads, once the JIT has done its work, and with no counters in the code. */
public final class ProfileWorkload implements Operation {
    private static final Duration PERIOD = Duration.ofMillis(1);
    private static final long ROUND_MILLIS = 1500;
    private static final long ENOUGH_SAMPLES = 1000;

    private List<Mix.Part> parts;
    private long warmUpMillis;
    private long sampleMillis;

    @Override
    public Profile run(Channel channel) throws IOException, ReflectiveOperationException {
        Profile profile = new Profile();
        if (!Profile.isSupported()) {
            profile.problem = "noReader";
            return profile;
        }
        Path file = Paths.get(Session.current().ownFolder(), "workload.jfr");
        // The recorder starts first, since that makes the JIT drop code.
        try (Recording recording = new Recording()) {
            recording.enable(SampleReader.SAMPLE).withPeriod(PERIOD);
            SampleReader.ALLOCATIONS.forEach(recording::enable);
            recording.start();
            Mix mix = new Mix(parts);
            mix.warmUp(warmUpMillis);
            SampleReader reader = new SampleReader(Session.current().classes()::isMain, profile);
            for (long played = 0; played < sampleMillis && profile.samples < ENOUGH_SAMPLES; played += ROUND_MILLIS) {
                try (Recording steady = new Recording()) {
                    steady.enable(SampleReader.SAMPLE).withPeriod(PERIOD);
                    SampleReader.ALLOCATIONS.forEach(steady::enable);
                    steady.start();
                    mix.play(ROUND_MILLIS);
                    steady.stop();
                    steady.dump(file);
                }
                reader.read(file);
            }
        }
        return profile;
    }
}
