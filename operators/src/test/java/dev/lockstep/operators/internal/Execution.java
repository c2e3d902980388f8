package dev.lockstep.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.operators.internal.stream.VersionFailure;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A query at work on the real operators and a real store, as a view would be. Tables are bags of encoded rows. */
final class Execution implements AutoCloseable {
    private static final int MAX_VERSIONS = 64;

    /** A small budget, so that larger cases spill. */
    private static final Storage STORAGE = openStorage();

    private static int owners;

    private final Query query;
    private final Map<ByteKey, Long> result = new HashMap<>();
    private final FlowTransaction transaction = STORAGE.begin(++owners, 0);
    private SourceLookup lookup = SourceLookup.NONE;

    Execution(Query query) {
        this.query = query;
    }

    /** Lets Java operators look up the rows that a table has at a version. */
    void lookUpIn(BiFunction<Relation, Integer, List<Change>> tables) {
        lookup = (at, table, key) -> tables.apply(table, (int) at.version()).stream()
                .map(Change::after)
                .filter(row -> Arrays.equals(key, new RowKeys(table.schema()).of(row)))
                .findAny()
                .orElse(null);
    }

    private static Storage openStorage() {
        try {
            Path folder = Files.createTempDirectory("lockstep-sql");
            Storage storage = new Storage(folder, 2 << 20, Runnable::run, 0);
            try (FlowTransaction versions = storage.begin(0)) {
                for (int i = 0; i < MAX_VERSIONS; i++) {
                    versions.commitVersion(storage.lastCommit().next("test", null, Instant.EPOCH, ""));
                }
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> Disk.delete(folder)));
            return storage;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Computes the first result, so many rows at a time, and gives it or throws its error. */
    List<String> backfill(Function<Relation, List<Change>> tables, int step) {
        List<Runnable> pending = new ArrayList<>();
        ChunkLoader loader = ChunkLoader.ofBackfill(query.plan(), transaction, new ChunkLoader.Target() {
            @Override
            public void add(byte[] row, long weight) {
                pending.add(() -> take(row, weight));
            }

            @Override
            public void discard() {
                pending.clear();
            }
        });
        Runnable commit = () -> {
            transaction.commit();
            pending.forEach(Runnable::run);
            pending.clear();
        };
        loader.lookUpWith(lookup);
        loader.begin();
        commit.run();
        for (ChunkLoader.Feed feed : loader.feeds()) {
            List<Change> rows = tables.apply(feed.relation());
            for (int from = 0; from < rows.size(); from += step) {
                loader.load(feed, rows.subList(from, Math.min(rows.size(), from + step)));
                commit.run();
            }
        }
        while (loader.release(step)) {
            commit.run();
        }
        loader.fault().ifPresent(error -> {
            throw error;
        });
        return rows();
    }

    /** Takes the versions from one up to and with another in one run, and adds the result at each, up to an error. */
    void maintain(
            int first, int last, BiFunction<Relation, Integer, List<Change>> changes, List<List<String>> results) {
        List<Runnable> pending = new ArrayList<>();
        Optional<VersionFailure> failure = Dataflow.maintain(
                query.plan(),
                transaction,
                relation -> between(first, last, version -> changes.apply(relation, version)),
                lookup,
                new Dataflow.Output() {
                    @Override
                    public void add(byte[] row, long weight) {
                        pending.add(() -> take(row, weight));
                    }

                    @Override
                    public void endVersion(long version) {
                        repeatLast(results, version);
                        pending.forEach(Runnable::run);
                        pending.clear();
                        results.add(rows());
                    }
                },
                null);
        repeatLast(results, failure.map(VersionFailure::version).orElse(last + 1L));
        if (failure.isPresent()) {
            throw failure.get().error();
        }
        transaction.commit();
    }

    long stateReads() {
        return transaction.stateReads();
    }

    private static void repeatLast(List<List<String>> results, long size) {
        while (results.size() < size) {
            results.add(results.get(results.size() - 1));
        }
    }

    private static VersionedChanges between(int first, int last, IntFunction<List<Change>> changes) {
        return new VersionedChanges() {
            private int version = first - 1;
            private Iterator<Change> rest = Collections.emptyIterator();

            @Override
            public Change next() {
                while (!rest.hasNext() && version < last) {
                    rest = changes.apply(++version).iterator();
                }
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public long version() {
                return version;
            }
        };
    }

    private void take(byte[] row, long weight) {
        assertThat(result.merge(new ByteKey(row), weight, Long::sum))
                .as("the copies of a row")
                .isNotNegative();
        result.remove(new ByteKey(row), 0L);
    }

    /** Each row as text, sorted. It checks what the schema says of keys and nulls. */
    private List<String> rows() {
        List<Column> columns = query.schema().columns();
        RowKeys keys = new RowKeys(query.schema());
        Set<ByteKey> seen = new HashSet<>();
        List<String> rows = new ArrayList<>();
        result.forEach((row, copies) -> {
            List<Object> values = RowReader.valuesOf(row.bytes());
            List<String> texts = new ArrayList<>();
            for (Column column : columns) {
                Object value = values.get(texts.size());
                assertThat(value != null || column.nullable())
                        .as("%s is never null", column.name())
                        .isTrue();
                texts.add(value == null ? null : TextForm.format(column.type(), value));
            }
            if (query.schema().key().isPresent()) {
                assertThat(copies == 1 && seen.add(new ByteKey(keys.of(row.bytes()))))
                        .as("the key of %s is unique", texts)
                        .isTrue();
            }
            rows.addAll(Collections.nCopies(Math.toIntExact(copies), texts.toString()));
        });
        Collections.sort(rows);
        return rows;
    }

    @Override
    public void close() {
        transaction.discard();
        transaction.clearState();
        transaction.commit();
        transaction.close();
    }
}
