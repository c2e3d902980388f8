package dev.lockstep.core.internal.ingest;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays a live database of one table for the real engine, on this thread. Rows are written as "1, a". */
final class MigratingSource implements AutoCloseable {
    final Engine engine;
    private final Path folder;
    private final SourceContext context;
    private final Map<RelationName, Relation> database = new HashMap<>();

    MigratingSource(Path folder, Relation table, String flow) {
        this(folder, table, flow, Interceptors.NONE);
    }

    MigratingSource(Path folder, Relation table, String flow, Interceptors interceptors) {
        this.folder = folder;
        database.put(table.name(), table);
        engine = Engine.openOrCreate(
                folder,
                new Settings(
                        8 << 20,
                        4096,
                        Clock.systemUTC(),
                        UUID::randomUUID,
                        Runnable::run,
                        Runnable::run,
                        notice -> {},
                        interceptors,
                        FunctionRegistry.NONE));
        context = engine.sourceContext();
        engine.lifecycle().run(Flow.parse(flow, "flow.sql"), access(), false);
        engine.settle();
    }

    SourceAccess access() {
        return SourceAccess.of(Optional.of(name -> Optional.ofNullable(database.get(name))));
    }

    /** The last table of some statements. */
    static Relation relation(String sql) {
        List<Relation> tables = Flow.parse(sql, "table.sql").tables();
        return tables.get(tables.size() - 1);
    }

    static Relation partitioned(String sql) {
        Relation table = relation(sql);
        List<Column> columns = new ArrayList<>(table.schema().columns());
        columns.add(Relation.PARTITION);
        return new Relation(table.name(), new Schema(columns, table.schema().key()));
    }

    StoreDetails store() {
        return StoreDetails.of(context.store());
    }

    ReporterDetails reporter() {
        return ReporterDetails.of(context.reporter());
    }

    TypedTable followed() {
        return TypedTable.of(store().followed().get(0));
    }

    TypedTable wanted() {
        return TypedTable.of(store().wanted().get(0));
    }

    /** @param renames as "new=old", for the columns that do not continue those of their own names */
    TypedTable redefined(TypedTable table, Relation now, String... renames) {
        Map<String, String> former = new HashMap<>(
                Redefinition.byName(table.relation().schema(), now.schema(), "").formerNames());
        Stream.of(renames).map(pair -> pair.split("=", -1)).forEach(names -> former.put(names[0], names[1]));
        database.clear();
        database.put(now.name(), now);
        return table.redefined(now, new Redefinition(former, Map.of(), "a migration"));
    }

    void redefine(String sql, String... renames) {
        reporter().redefine(redefined(followed(), relation(sql), renames));
    }

    void snapshot(TypedTable table, String position, String... rows) {
        context.writer().beginSnapshot(List.of(table));
        ChangeBatch batch = context.writer().newBatch();
        Stream.of(rows).forEach(row -> batch.insert(table, values(row)));
        context.writer().write(batch);
        context.writer().commitSnapshot(Instant.EPOCH, position);
        engine.settle();
    }

    /** Commits changes such as "+1, a" and "-1", whose position is the transaction's id. */
    void commit(String transaction, String... changes) {
        ChangeBatch batch = context.writer().newBatch();
        for (String change : changes) {
            Object[] values = values(change.substring(1));
            if (change.startsWith("+")) {
                batch.insert(followed(), values);
            } else {
                batch.delete(followed(), values);
            }
        }
        context.writer().write(batch.commit(transaction, Instant.EPOCH, transaction));
        context.writer().flush();
        engine.settle();
    }

    private static Object[] values(String row) {
        return Stream.of(row.split(", ", -1)).toArray();
    }

    PublishedView view(String name) {
        engine.settle();
        return new RevisionStore(folder).view(name);
    }

    /** Every revision as its transaction, "repair" or "-", and its rows. */
    List<String> revisions(String name) {
        PublishedView view = view(name);
        List<String> revisions = new ArrayList<>();
        try (DeltaReader reader = view.deltas(folder.resolve("scratch"))) {
            while (reader.nextRevision()) {
                while (reader.next() != null) {}
                StoredManifest manifest = reader.manifest();
                String label = manifest.repair().isPresent()
                        ? "repair"
                        : requireNonNullElse(manifest.commit().transaction(), "-");
                revisions.add(label + ": " + rows(view, revisions.size()));
            }
        }
        return revisions;
    }

    private String rows(PublishedView view, long revision) {
        Schema schema = view.descriptor().schemaAt(revision);
        List<String> rows = new ArrayList<>();
        try (Changes stored = view.rows(revision, folder.resolve("scratch"))) {
            for (Change row = stored.next(); row != null; row = stored.next()) {
                List<Object> values = RowReader.valuesOf(row.after());
                String text = IntStream.range(0, values.size())
                        .mapToObj(i -> TextForm.format(schema.types().get(i), values.get(i)))
                        .collect(joining(", "));
                rows.add(row.copies() == 1 ? text : text + " x" + row.copies());
            }
        }
        return String.join("; ", rows);
    }

    @Override
    public void close() {
        engine.close();
    }
}
