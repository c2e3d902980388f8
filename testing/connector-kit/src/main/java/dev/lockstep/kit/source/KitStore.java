package dev.lockstep.kit.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A real engine in a temporary folder. It lends out its source's context, so that many runs can feed one store. */
final class KitStore implements AutoCloseable {
    /** Attached in place of the source under test, of which it uses only the catalog. */
    private record Lender(Source tested, CompletableFuture<SourceContext> lent, CompletableFuture<Boolean> stopped)
            implements CatalogSource {
        @Override
        public Optional<Catalog> catalog() {
            return CatalogSource.catalogOf(tested);
        }

        @Override
        public void run(SourceContext context, boolean untilIdle) {
            lent.complete(context);
            stopped.join();
        }

        @Override
        public void stop() {
            stopped.complete(true);
        }

        @Override
        public void close() {
            tested.close();
        }
    }

    private final Path folder = Files.createTempDirectory("lockstep-kit");
    private final FlowEngine engine =
            FlowEngine.at(folder).memory(16 << 20).notices(sentence -> {}).open();
    private final CompletableFuture<SourceContext> context = new CompletableFuture<>();

    KitStore() throws IOException {}

    void attach(SourceConnector tested) {
        engine.attach(opening -> new Lender(tested.open(opening), context, new CompletableFuture<>()));
    }

    /** Starts a view with all rows of some tables. */
    void activate(String view, List<String> tables) {
        engine.activate(tables.stream().map(SourceKit::createTable).collect(Collectors.joining(";\n"))
                + ";\nCREATE MATERIALIZED VIEW " + view + " AS "
                + tables.stream()
                        .map(table -> "SELECT '" + table + "' AS origin, id, amount FROM " + table)
                        .collect(Collectors.joining(" UNION ALL ")));
    }

    /** A view must have been activated. */
    SourceContext context() {
        return context.join();
    }

    boolean hasContext() {
        return context.isDone();
    }

    /** The states that a view has shown, without repeats. There is none if it has no revision after the wait. */
    List<Map<KitHistory.Key, Long>> states(String view, Duration wait) {
        List<Map<KitHistory.Key, Long>> states = new ArrayList<>();
        Map<KitHistory.Key, Long> rows = new HashMap<>();
        try (ViewReader reader = engine.reader(view);
                RelationalRevision first = reader.oldest(wait).orElse(null)) {
            if (first == null) {
                return states;
            }
            first.rows().forEach(row -> rows.put(keyOf(row), amountOf(row)));
            states.add(Map.copyOf(rows));
            Next next = reader.next(first.manifest().position(), Duration.ZERO);
            while (next instanceof Next.Delta delta) {
                if (delta.size() > 0) {
                    apply(delta, rows);
                    states.add(Map.copyOf(rows));
                }
                next = reader.next(delta.manifest().position(), Duration.ZERO);
            }
            if (next instanceof Next.Failed failed) {
                throw failed.cause();
            }
        }
        return states;
    }

    /** Removals go first, since a view without a key gives an update as two changes in either order. */
    private static void apply(Next.Delta delta, Map<KitHistory.Key, Long> rows) {
        for (RowChange change : delta.changes()) {
            Optional.ofNullable(change.before()).ifPresent(row -> rows.remove(keyOf(row)));
        }
        for (RowChange change : delta.changes()) {
            Optional.ofNullable(change.after()).ifPresent(row -> rows.put(keyOf(row), amountOf(row)));
        }
    }

    private static KitHistory.Key keyOf(Row row) {
        return new KitHistory.Key((String) requireNonNull(row.get("origin")), (Integer) requireNonNull(row.get("id")));
    }

    private static long amountOf(Row row) {
        if (row.get("amount") instanceof Long amount) {
            return amount;
        }
        throw new AssertionError("the source gave null for an amount, which the system never held: " + row.toJson());
    }

    @Override
    public void close() {
        try {
            engine.close();
        } finally {
            Disk.delete(folder);
        }
    }
}
