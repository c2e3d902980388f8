package dev.lockstep.core.internal.store;

import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Records when the store took in its versions, by the store's own clock, with one mark for each period. Retention uses
 * this and not the source's commit times, which would delete an old backlog's revisions as soon as they appeared.
 */
public final class VersionTimes {
    /** Every version up to this one was in the store by this time. */
    private record Mark(long version, long millis) {}

    private final AtomicFile file;
    private final Deque<Mark> marks = new ArrayDeque<>();

    public VersionTimes(Path folder) {
        file = fileIn(folder);
        file.read().ifPresent(in -> marks.addAll(in.getList(() -> new Mark(in.getUnsigned(), in.getSigned()))));
    }

    private static AtomicFile fileIn(Path folder) {
        return new AtomicFile(folder.resolve("timeline"), FileKind.TIMELINE);
    }

    public static void check(Path folder) {
        fileIn(folder).read();
    }

    /** Notes the newest version, and says whether a period has begun since the last mark. */
    public boolean note(long version, Instant now, Duration period) {
        Mark last = marks.peekLast();
        boolean periodIsNew =
                last == null || last.millis() / period.toMillis() != now.toEpochMilli() / period.toMillis();
        if (version > (last == null ? 0 : last.version())) {
            if (!periodIsNew) {
                marks.removeLast();
            }
            marks.add(new Mark(version, now.toEpochMilli()));
            ByteSink out = new ByteSink();
            file.write(
                    out.putList(marks, mark -> out.putUnsigned(mark.version()).putSigned(mark.millis())));
        }
        return periodIsNew;
    }

    /** The newest version that is known to have been there at a time, or 0. The marks before it are forgotten. */
    public long versionAt(Instant time) {
        long version = marks.stream()
                .takeWhile(mark -> mark.millis() <= time.toEpochMilli())
                .mapToLong(Mark::version)
                .max()
                .orElse(0);
        marks.removeIf(mark -> mark.version() < version);
        return version;
    }
}
