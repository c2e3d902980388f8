package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Change;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.InputFiles;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.Table;
import dev.lockstep.benchmarks.workload.Table.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Work that is larger than a small heap. Each piece must end as one revision with the right rows. */
record BudgetTrial(Bench bench) {
    private static final Table ITEM = table("item", new Column("shop", "bigint"), new Column("note", "text"));
    private static final Table SHOP = table("shop", new Column("name", "text"));
    private static final List<Table> TABLES = List.of(SHOP, ITEM);
    private static final Query COPY =
            new Query("copy_of_items", TABLES, "SELECT id, note FROM item", List.of("id"), Set.of());
    private static final Query NAMED = new Query(
            "named_items",
            TABLES,
            "SELECT item.id, name, note FROM item JOIN shop ON shop.id = item.shop",
            List.of("id"),
            Set.of());

    private static Table table(String name, Column... columns) {
        return new Table(
                name,
                Stream.concat(Stream.of(new Column("id", "bigint")), Stream.of(columns))
                        .toList(),
                List.of("id"),
                scaleFactor -> Stream.empty(),
                Optional.empty());
    }

    List<Finding> hold() throws IOException {
        int many = bench.scaled(5_000_000);
        int fanOut = bench.scaled(1_000_000);
        int wide = bench.scaled(3_000);
        LockstepStore large = newStore("large-transaction");
        Input oneTransaction = write(large, Stream.concat(opening(), items(many, 100)), many + 1);
        Finding first =
                finish("one transaction of %,d rows".formatted(many), large, COPY, oneTransaction, 1, many, "x\"");
        Finding backfill = finish("a backfill of those rows", large, NAMED, oneTransaction, 0, many, "\"old\"");
        LockstepStore fanned = newStore("fan-out");
        Change renaming = new Change(SHOP.name(), SHOP.row(1, "old"), SHOP.row(1, "new"));
        Input oneUpdate = write(
                fanned,
                Stream.of(opening(), items(fanOut, 100), Stream.of(renaming)).flatMap(changes -> changes),
                fanOut + 1);
        LockstepStore heavy = newStore("wide-rows");
        return List.of(
                first,
                backfill,
                finish(
                        "%,d rows, and one update that changes them all".formatted(fanOut),
                        fanned,
                        NAMED,
                        oneUpdate,
                        2,
                        fanOut,
                        "\"new\""),
                finish(
                        "one transaction of %,d rows of 200 KB".formatted(wide),
                        heavy,
                        COPY,
                        write(heavy, items(wide, 200_000), wide),
                        1,
                        wide,
                        "x\""));
    }

    private static Stream<Change> opening() {
        return Stream.of(new Change(SHOP.name(), null, SHOP.row(1, "old")));
    }

    private static Stream<Change> items(int count, int noteLength) {
        return LongStream.range(0, count)
                .mapToObj(id -> new Change(ITEM.name(), null, ITEM.row(id, 1, id + "x".repeat(noteLength))));
    }

    private LockstepStore newStore(String name) throws IOException {
        return bench.lockstep().variant(name, Bench.SMALL_HEAP, "").storeIn(bench.newFolder(name));
    }

    private static Input write(LockstepStore store, Stream<Change> changes, int rowsPerTransaction) throws IOException {
        return Inputs.write(changes, rowsPerTransaction, new InputFiles(store.folder(), TABLES));
    }

    /** Each of the view's rows must hold a mark. */
    private Finding finish(
            String name, LockstepStore store, Query query, Input input, long revision, long rows, String mark)
            throws IOException {
        bench.progress().println("budget: " + name);
        Usage usage = bench.lockstep()
                .meter()
                .measure(store.run(query.flow(), input.files().allTables().toString(), "--until-idle"), store.folder());
        store.requireRevision(query.name(), revision);
        Path shown = store.call("show", query.name(), "--format", "json");
        try (Stream<String> lines = Files.lines(shown)) {
            Map<Boolean, Long> counts =
                    lines.collect(Collectors.partitioningBy(line -> line.contains(mark), Collectors.counting()));
            if (!counts.equals(Map.of(true, rows, false, 0L))) {
                throw new IOException("%s should have %d rows, each with %s".formatted(shown, rows, mark));
            }
        }
        return Finding.noted("under -Xmx512m, seconds for " + name, usage.wallSeconds());
    }
}
