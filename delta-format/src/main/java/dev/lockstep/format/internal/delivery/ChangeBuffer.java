package dev.lockstep.format.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.FrameReader;
import dev.lockstep.format.internal.file.FrameWriter;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds changes until they are verified: in memory, and past a few megabytes in a file. It can be read many times. */
public final class ChangeBuffer implements AutoCloseable {
    private static final int MEMORY_BYTES = 4 << 20;
    private static final int CHANGE_OVERHEAD_BYTES = 80;

    private final Path scratch;
    private final List<Change> held = new ArrayList<>();
    private final Set<FrameReader> readers = new HashSet<>();
    private @Nullable Path file;
    private @Nullable FrameWriter writer;
    private @Nullable Supplier<Changes> deferred;
    private long bytes;
    private long size;
    private boolean closed;

    /** Spills into the existing folder {@code scratch}. */
    public ChangeBuffer(Path scratch) {
        this.scratch = scratch;
    }

    /** Reads changes to their end, and leaves them open. */
    public static ChangeBuffer of(Changes changes, Path scratch) {
        ChangeBuffer buffer = new ChangeBuffer(scratch);
        buffer.addAll(changes);
        return buffer;
    }

    /** A buffer that opens its changes, reads them and closes them only when it is first used. */
    public static ChangeBuffer deferring(Supplier<Changes> changes, Path scratch) {
        ChangeBuffer buffer = new ChangeBuffer(scratch);
        buffer.deferred = changes;
        return buffer;
    }

    /** Reads the changes that were deferred. */
    public void fill() {
        if (deferred != null) {
            requireOpen();
            try (Changes changes = deferred.get()) {
                addAll(changes);
                deferred = null;
            }
        }
    }

    /** A failure closes the buffer, since it then holds only some. */
    private void addAll(Changes changes) {
        try {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                add(change);
            }
            seal();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** All must be added before any is read. */
    public void add(Change change) {
        size += change.copies();
        bytes += CHANGE_OVERHEAD_BYTES + change.bytes();
        if (bytes <= MEMORY_BYTES) {
            held.add(change);
            return;
        }
        if (writer == null) {
            file = Disk.attempt(scratch, () -> Files.createTempFile(scratch, "lockstep", ".scratch"));
            writer = FrameWriter.create(file, FileKind.SCRATCH);
            writer.begin(0);
        }
        change.write(writer.record());
    }

    /** The number of changes, counting each copy. */
    public long size() {
        fill();
        return size;
    }

    /** About the memory that they would take. */
    public long bytes() {
        return bytes;
    }

    /** Ends the adding. Each pass then opens the file anew, so an interrupt that closes it ends only that pass. */
    public void seal() {
        if (writer != null) {
            writer.commit();
            writer.flush();
            writer.close();
            writer = null;
        }
    }

    public Changes read() {
        requireOpen();
        fill();
        seal();
        Iterator<Change> first = held.iterator();
        FrameReader rest = file == null ? null : FrameReader.singleEntry(file, FileKind.SCRATCH);
        Optional.ofNullable(rest).ifPresent(readers::add);
        return () -> {
            requireOpen();
            if (first.hasNext()) {
                return first.next();
            }
            ByteSource record = rest == null ? null : rest.record();
            if (record == null && readers.remove(rest)) {
                requireNonNull(rest).close();
            }
            return record == null ? null : Change.read(record);
        };
    }

    /** Each copy of each change in turn. */
    <T> Iterable<T> each(Function<Change, T> as) {
        return () -> new Iterator<>() {
            private final Changes changes = read();
            private @Nullable Change change;
            private long copiesLeft;

            @Override
            public boolean hasNext() {
                if (copiesLeft == 0) {
                    change = changes.next();
                    copiesLeft = change == null ? 0 : change.copies();
                }
                return copiesLeft > 0;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                copiesLeft--;
                return as.apply(requireNonNull(change));
            }
        };
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the revision is closed, or its reader has moved on");
        }
    }

    @Override
    public void close() {
        closed = true;
        readers.forEach(FrameReader::close);
        if (writer != null) {
            writer.close();
        }
        if (file != null) {
            Disk.delete(file);
        }
    }
}
