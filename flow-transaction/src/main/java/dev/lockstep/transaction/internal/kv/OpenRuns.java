package dev.lockstep.transaction.internal.kv;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a store reads, newest first. A lookup asks only those whose keys span it, and then their Bloom filters, so
 * a key that is greater than all before it, as most new ones are, costs one comparison.
 */
final class OpenRuns implements AutoCloseable {
    private record Part(Run run, NamespaceSpan span) {
        boolean mayContain(byte[] key, long hash) {
            return !span.startsAfter(key) && !span.endsBefore(key) && run.mayContain(hash);
        }
    }

    /** One namespace's parts, newest first, and the span that ends last. */
    private record NamespaceParts(List<Part> parts, NamespaceSpan furthest) {}

    private final BlockCache.Budget cacheBudget;
    private final List<Run> runs = new ArrayList<>();
    private long[] namespaces = {};
    private List<NamespaceParts> byNamespace = List.of();

    OpenRuns(long cacheBytes) {
        cacheBudget = new BlockCache.Budget(cacheBytes);
    }

    /** Switches to another list of runs, keeping open those that are in both. */
    void replaceWith(List<Run.Summary> summaries, RunFolder folder) {
        for (int i = 0; i < summaries.size(); i++) {
            int open = summaries().indexOf(summaries.get(i));
            runs.add(i, open < 0 ? folder.open(summaries.get(i), cacheBudget) : runs.remove(open));
        }
        List<Run> replaced = runs.subList(summaries.size(), runs.size());
        replaced.forEach(Run::close);
        replaced.clear();
        cacheBudget.shareAmong(summaries.stream().mapToLong(Run.Summary::bytes).sum());
        sortByNamespace();
    }

    private void sortByNamespace() {
        Map<Long, List<Part>> parts = new TreeMap<>();
        for (Run run : runs) {
            for (NamespaceSpan span : run.summary().spans()) {
                parts.computeIfAbsent(span.namespace(), namespace -> new ArrayList<>())
                        .add(new Part(run, span));
            }
        }
        namespaces = parts.keySet().stream().mapToLong(Long::longValue).toArray();
        byNamespace = parts.values().stream()
                .map(own -> new NamespaceParts(
                        own,
                        own.stream()
                                .map(Part::span)
                                .max(Comparator.comparing(NamespaceSpan::last))
                                .orElseThrow()))
                .toList();
    }

    List<Run> all() {
        return List.copyOf(runs);
    }

    List<Run.Summary> summaries() {
        return runs.stream().map(Run::summary).toList();
    }

    void check() {
        runs.forEach(Run::check);
    }

    /** The runs' parts of the key's namespace, or null if all of them end before the key. */
    private @Nullable NamespaceParts partsFrom(byte[] key) {
        NamespaceParts own = partsOf(key);
        return own == null || own.furthest().endsBefore(key) ? null : own;
    }

    private @Nullable NamespaceParts partsOf(byte[] key) {
        int index = namespaces.length == 0 ? -1 : Arrays.binarySearch(namespaces, Keys.namespace(key));
        return index < 0 ? null : byNamespace.get(index);
    }

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        Lookup lookup = startLookup(key);
        return lookup == null ? null : lookup.finish();
    }

    /** Null if the key is greater than all of its namespace. The runs must not change before it is finished. */
    @Nullable
    Lookup startLookup(byte[] key) {
        NamespaceParts candidates = partsFrom(key);
        return candidates == null ? null : new Lookup(key, candidates.parts());
    }

    /** A lookup that has begun to read the newest run's filter. */
    static final class Lookup {
        private final byte[] key;
        private final List<Part> parts;
        private final long hash;
        private final long newestWord;

        private Lookup(byte[] key, List<Part> parts) {
            this.key = key;
            this.parts = parts;
            this.hash = BloomFilter.hash(key, key.length);
            this.newestWord = parts.get(0).run().filterWord(hash);
        }

        /** The value, the tombstone, or null. */
        byte @Nullable [] finish() {
            for (int i = BloomFilter.passes(newestWord, hash) ? 0 : 1; i < parts.size(); i++) {
                byte[] found =
                        parts.get(i).mayContain(key, hash) ? parts.get(i).run().get(key) : null;
                if (found != null) {
                    return found;
                }
            }
            return null;
        }
    }

    boolean mayContain(byte[] key) {
        return anyPart(key, (part, hash) -> part.mayContain(key, hash));
    }

    /** @param partition its bare key */
    boolean mayContainPartition(byte[] partition) {
        return anyPart(partition, (part, hash) -> part.run().mayContain(hash));
    }

    private interface PartTest {
        boolean passes(Part part, long hash);
    }

    private boolean anyPart(byte[] key, PartTest test) {
        NamespaceParts candidates = partsFrom(key);
        if (candidates != null) {
            long hash = BloomFilter.hash(key, key.length);
            for (Part part : candidates.parts()) {
                if (test.passes(part, hash)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** For each of some keys of one namespace, the value, the tombstone, or null. */
    byte[] @Nullable [] getAll(List<byte[]> keys) {
        byte[] @Nullable [] values = new byte[keys.size()][];
        NamespaceParts candidates = partsOf(keys.get(0));
        if (candidates != null) {
            long[] hashes = new long[keys.size()];
            for (int i = 0; i < hashes.length; i++) {
                hashes[i] = BloomFilter.hash(keys.get(i), keys.get(i).length);
            }
            for (Part part : candidates.parts()) {
                part.run().fillIn(keys, hashes, values);
            }
        }
        return values;
    }

    /** Adds a cursor for each run that may hold something in the range. */
    void scan(KeyRange range, List<Cursor> layers) {
        int partitionEnd = runs.isEmpty() ? 0 : Keys.partitionEnd(range);
        if (partitionEnd == 0) {
            runs.forEach(run -> layers.add(run.scan(range)));
            return;
        }
        NamespaceParts candidates = partsFrom(range.from());
        if (candidates != null) {
            long hash = BloomFilter.hash(range.from(), partitionEnd);
            for (Part part : candidates.parts()) {
                if (part.run().mayContain(hash)) {
                    layers.add(part.run().scan(range));
                }
            }
        }
    }

    @Override
    public void close() {
        runs.forEach(Run::close);
        runs.clear();
        sortByNamespace();
    }
}
