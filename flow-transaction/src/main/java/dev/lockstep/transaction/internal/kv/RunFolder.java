package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.transaction.internal.pages.PageSize;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes runs and merges them by size. It opens its own copy of each run that it reads, so it can work in the
 * background while another thread reads the same files. One thread at a time may use it.
 */
final class RunFolder {
    private static final int MIN_RUNS_TO_MERGE = 10;
    private static final int MAX_RUNS_OF_A_SIZE = 32;
    private static final int ENTRIES_PER_TOMBSTONE = 5;
    private static final int BYTES_PER_UNUSED_BYTE = 10;
    private static final long SMALLEST_SIZE_CLASS_BYTES = 1 << 20;

    enum Role {
        /** The runs are the whole store: they are synced, and a tombstone with nothing beneath is dropped. */
        DURABLE,
        /** The runs lie over another store, and nobody reads them after a crash. */
        PENDING
    }

    private final Path folder;
    private final Role role;
    private long nextNumber;

    RunFolder(Path folder, Role role) {
        this.folder = folder;
        this.role = role;
        NavigableSet<Long> existing = FileKind.RUN.numbersIn(folder);
        this.nextNumber = existing.isEmpty() ? 0 : existing.last() + 1;
    }

    Run open(Run.Summary summary, BlockCache.Budget cacheBudget) {
        return new Run(pathOf(summary), summary, cacheBudget);
    }

    Path pathOf(Run.Summary summary) {
        return FileKind.RUN.numbered(folder, summary.number());
    }

    /** The runs, newest first, that hold some memtables' entries on top of the given runs. */
    List<Run.Summary> flush(
            List<Memtable.Sealed> memtables, List<Run.Summary> older, LongPredicate inUse, boolean mergesAll) {
        boolean reclaims = mergesAll || isMuchUnused(older, inUse);
        if (memtables.isEmpty() && !reclaims) {
            return older;
        }
        long bytes = memtables.stream().mapToLong(Memtable.Sealed::bytes).sum();
        int merged =
                reclaims || (role == Role.DURABLE && isMuchDeleted(older)) ? older.size() : runsToMerge(bytes, older);
        List<Run> opened = new ArrayList<>();
        try {
            List<Cursor> layers = new ArrayList<>();
            memtables.forEach(memtable -> layers.add(memtable.sorted().get()));
            long entries =
                    memtables.stream().mapToLong(Memtable.Sealed::entries).sum();
            for (Run.Summary summary : older.subList(0, merged)) {
                Run run = open(summary, new BlockCache.Budget(0));
                opened.add(run);
                layers.add(run.scan(KeyRange.ALL));
                entries += summary.entries();
                bytes += summary.bytes();
            }
            boolean isBottom = role == Role.DURABLE && merged == older.size();
            Run.Summary run = write(
                    isBottom
                            ? MergedCursor.live(layers, KeyRange.ALL, () -> {})
                            : MergedCursor.withTombstones(layers, KeyRange.ALL),
                    entries,
                    PageSize.forRun(entries, bytes),
                    inUse);
            return Stream.concat(Stream.of(run), older.stream().skip(merged)).toList();
        } finally {
            opened.forEach(Run::close);
        }
    }

    private static boolean isMuchUnused(List<Run.Summary> runs, LongPredicate inUse) {
        return runs.stream()
                        .flatMap(run -> run.spans().stream())
                        .mapToLong(
                                span -> (inUse.test(span.namespace()) ? -1 : BYTES_PER_UNUSED_BYTE - 1) * span.bytes())
                        .sum()
                > 0;
    }

    /**
     * Whether there are enough tombstones to merge all runs, which alone drops them. Until then scans must pass each.
     */
    private static boolean isMuchDeleted(List<Run.Summary> runs) {
        return runs.stream()
                        .mapToLong(run -> ENTRIES_PER_TOMBSTONE * run.tombstones() - run.entries())
                        .sum()
                > 0;
    }

    /**
     * Takes older runs while each is not much larger than all above it, so an entry is rewritten log n times. Runs that lie
     * side by side, as those of a table that only grows, cost a lookup nothing, and are left for longer.
     */
    private static int runsToMerge(long newBytes, List<Run.Summary> older) {
        long above = Math.max(newBytes, SMALLEST_SIZE_CLASS_BYTES);
        int count = 0;
        while (count < older.size() && older.get(count).bytes() <= above + above / 4) {
            above += older.get(count++).bytes();
        }
        return count + 1 >= MAX_RUNS_OF_A_SIZE || layers(older.subList(0, count)) + 1 >= MIN_RUNS_TO_MERGE ? count : 0;
    }

    /** The greatest number of these runs whose key ranges can cover one key. */
    private static long layers(List<Run.Summary> runs) {
        return 1
                + IntStream.range(0, runs.size())
                        .filter(run ->
                                runs.subList(run + 1, runs.size()).stream().anyMatch(runs.get(run)::overlaps))
                        .count();
    }

    private Run.Summary write(Cursor entries, long maxEntries, PageSize pageSize, LongPredicate inUse) {
        long number = nextNumber++;
        Path path = FileKind.RUN.numbered(folder, number);
        Run.Summary summary;
        try (StoreFile file = StoreFile.create(role == Role.DURABLE ? Disk.draftOf(path) : path, FileKind.RUN)) {
            summary = Run.write(file, number, entries, maxEntries, pageSize, inUse);
            if (role == Role.PENDING) {
                return summary;
            }
            file.sync();
        }
        Disk.publish(Disk.draftOf(path), path);
        return summary;
    }

    /** Deletes all other files. */
    void retain(Collection<Run.Summary> runs) {
        Set<Path> kept = runs.stream().map(this::pathOf).collect(Collectors.toSet());
        Disk.list(folder).stream().filter(file -> !kept.contains(file)).forEach(Disk::delete);
    }
}
