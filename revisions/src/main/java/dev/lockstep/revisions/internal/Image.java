package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.FrameReader;
import dev.lockstep.format.internal.file.FrameWriter;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All rows of one revision in order, from which later revisions are rebuilt with the deltas since. Revision 0 is its
 * own image. Later images bound the time that a read takes, and let retention delete the deltas before them.
 */
final class Image implements Changes {
    private final Changes rows;
    private final Supplier<Totals> totals;
    private final Runnable close;

    private final Consumer<Predicate<ByteSource>> seek;

    private Image(Changes rows, Supplier<Totals> totals, Consumer<Predicate<ByteSource>> seek, Runnable close) {
        this.seek = seek;
        this.rows = rows;
        this.totals = totals;
        this.close = close;
    }

    /** The revision of the newest image at or before a revision. */
    static long newestThrough(ViewFiles files, long revision) {
        return Objects.requireNonNullElse(
                FileKind.IMAGE.numbersIn(files.images()).floor(revision), 0L);
    }

    static Path path(ViewFiles files, long revision) {
        return revision == 0
                ? FileKind.DELTAS.numbered(files.deltas().folder(), 0)
                : FileKind.IMAGE.numbered(files.images(), revision);
    }

    static Image open(ViewFiles files, long revision) {
        if (revision == 0) {
            StoredDeltas basis = new StoredDeltas(files.deltas(), Journal.NONE);
            closingOnFault(basis::close, () -> basis.nextDelta(0));
            return new Image(basis, basis::finish, basis::seek, basis::close);
        }
        FrameReader file = FrameReader.singleEntry(path(files, revision), FileKind.IMAGE);
        Totals totals = closingOnFault(file::close, () -> Totals.read(requireNonNull(file.record())));
        Changes rows = () -> {
            ByteSource record = file.record();
            return record == null ? null : Change.read(record);
        };
        return new Image(rows, () -> totals, file::seek, file::close);
    }

    private static <T> T closingOnFault(Runnable close, Supplier<T> read) {
        try {
            return read.get();
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
    }

    static Path draft(ViewFiles files) {
        return Disk.draftOf(files.images().resolve("next"));
    }

    static void write(ViewFiles files, long revision, Totals totals, Changes rows) {
        Disk.createFolder(files.images());
        Path draft = draft(files);
        try (FrameWriter file = FrameWriter.create(draft, FileKind.IMAGE)) {
            file.begin(revision);
            totals.write(file.record());
            for (Change row = rows.next(); row != null; row = rows.next()) {
                row.write(file.record());
            }
            file.commit();
            file.sync();
        }
        Disk.publish(draft, path(files, revision));
    }

    @Override
    public @Nullable Change next() {
        return rows.next();
    }

    /** Passes, without reading them, all but a few of the rows that are before what is sought. */
    void seek(Predicate<byte[]> isBeforeSought) {
        seek.accept(record -> {
            Change first = Change.read(record);
            return first != null && isBeforeSought.test(requireNonNull(first.after()));
        });
    }

    /** The image's totals. Reading them may skip the rows that are not read yet. */
    Totals totals() {
        return totals.get();
    }

    @Override
    public void close() {
        close.run();
    }
}
