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
import jdk.jfr.consumer.RecordedThread;

/** Samples a workload on all threads, once the JIT has done its work, and with no counters in the code. */
public final class ProfileWorkload implements Operation {
    static final Duration PERIOD = Duration.ofMillis(1);
    private static final long ROUND_MILLIS = 1500;
    private static final long ENOUGH_SAMPLES = 1000;

    private List<Mix.Part> parts;
    private long warmUpMillis;
    private long sampleMillis;

    @Override
    public Profile run(Channel channel) throws IOException, ReflectiveOperationException, InterruptedException {
        Profile profile = new Profile();
        if (!Profile.isSupported()) {
            profile.problem = "noReader";
            return profile;
        }
        // The recorder starts first, since that makes the JIT drop code.
        try (Recording recording = new Recording()) {
            start(recording);
            Mix mix = new Mix(parts);
            mix.warmUp(warmUpMillis);
            SampleReader reader = new SampleReader(Session.current().classes()::isMain, profile);
            for (long played = 0; played < sampleMillis; played += ROUND_MILLIS) {
                sampleRound(mix, reader);
                if (profile.samples >= ENOUGH_SAMPLES && mix.hasPlayedAll()) {
                    break;
                }
            }
        }
        return profile;
    }

    private static void sampleRound(Mix mix, SampleReader reader) throws IOException, InterruptedException {
        Path file = Paths.get(Session.current().ownFolder(), "workload.jfr");
        LostSamples lost = new LostSamples(reader::methodsIn);
        try (Recording recording = new Recording()) {
            start(recording);
            lost.watch(() -> mix.play(ROUND_MILLIS));
            recording.stop();
            recording.dump(file);
        }
        reader.read(file, (event, stack) -> {
            RecordedThread thread = event.getThread("sampledThread");
            if (thread != null && Thread.currentThread().getName().equals(thread.getJavaName())) {
                lost.recorded(stack);
            }
        });
        lost.forEach(reader::charge);
    }

    private static void start(Recording recording) {
        recording.enable(SampleReader.SAMPLE).withPeriod(PERIOD);
        SampleReader.ALLOCATIONS.forEach(recording::enable);
        recording.start();
    }
}
