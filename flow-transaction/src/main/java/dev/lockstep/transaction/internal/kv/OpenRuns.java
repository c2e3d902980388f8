package dev.lockstep.transaction.internal.kv;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runs that a store reads, newest first. */
final class OpenRuns implements AutoCloseable {
    private final List<Run> runs = new ArrayList<>();

    /** Switches to another list of runs, keeping open those that are in both. */
    void replaceWith(List<Run.Summary> summaries, RunFolder folder) {
        for (int i = 0; i < summaries.size(); i++) {
            int open = summaries().indexOf(summaries.get(i));
            runs.add(i, open < 0 ? folder.open(summaries.get(i)) : runs.remove(open));
        }
        List<Run> replaced = runs.subList(summaries.size(), runs.size());
        replaced.forEach(Run::close);
        replaced.clear();
    }

    List<Run.Summary> summaries() {
        return runs.stream().map(Run::summary).toList();
    }

    void check() {
        runs.forEach(Run::check);
    }

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        long hash = runs.isEmpty() ? 0 : BloomFilter.hash(key, key.length);
        for (Run run : runs) {
            byte[] value = run.mayContain(hash) ? run.get(key) : null;
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    boolean mayContain(byte[] key) {
        long hash = runs.isEmpty() ? 0 : BloomFilter.hash(key, key.length);
        for (Run run : runs) {
            if (run.mayContain(hash)) {
                return true;
            }
        }
        return false;
    }

    /** Adds a cursor for each run that may hold something in the range. */
    void scan(KeyRange range, List<Cursor> layers) {
        int partitionEnd = runs.isEmpty() ? 0 : Keys.partitionEnd(range);
        long hash = partitionEnd == 0 ? 0 : BloomFilter.hash(range.from(), partitionEnd);
        for (Run run : runs) {
            if (partitionEnd == 0 || run.mayContain(hash)) {
                layers.add(run.scan(range));
            }
        }
    }

    @Override
    public void close() {
        runs.forEach(Run::close);
        runs.clear();
    }
}
