package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.sql.internal.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the real engine by hand, on this thread and with a manual clock. Rows are written as "1, a, NULL". */
final class Driver implements AutoCloseable {
    static final SourceAccess SOURCE = SourceAccess.of(Optional.empty());

    private final Path folder;
    private final List<String> notices = new ArrayList<>();
    private final Engine engine;
    private final SourceContext source;
    /** The tables of the open snapshot. */
    private List<TypedTable> copying;

    Driver(Path folder, String flow) {
        this(folder, flow, 8 << 20);
    }

    Driver(Path folder, String flow, long memoryBytes) {
        this(folder, flow, memoryBytes, 4096, new ManualClock());
    }

    Driver(Path folder, String flow, SourceAccess access, List<UserFunction> functions) {
        this(folder, flow, 8 << 20, 4096, new ManualClock(), access, FunctionRegistry.of(functions));
    }

    Driver(Path folder, String flow, long memoryBytes, int stepSize, Clock clock) {
        this(folder, flow, memoryBytes, stepSize, clock, SOURCE, FunctionRegistry.NONE);
    }

    /** Runs a flow as the command does, and lets its views catch up with the log. */
    private Driver(
            Path folder,
            String flow,
            long memoryBytes,
            int stepSize,
            Clock clock,
            SourceAccess access,
            FunctionRegistry functions) {
        this.folder = folder;
        this.engine = Engine.openOrCreate(
                folder,
                new Settings(
                        memoryBytes,
                        stepSize,
                        clock,
                        UUID::randomUUID,
                        Runnable::run,
                        Runnable::run,
                        notices::add,
                        Interceptors.NONE,
                        functions));
        this.source = engine.sourceContext();
        try {
            engine.lifecycle().run(flowOf(flow), access, false);
        } catch (LockstepException e) {
            engine.close();
            throw e;
        }
    }

    static Flow flowOf(String sql) {
        return Flow.parse(sql, "flow.sql");
    }

    Engine engine() {
        return engine;
    }

    Lifecycle lifecycle() {
        return engine.lifecycle();
    }

    Driver activate(String flow) {
        lifecycle().activate(flowOf(flow), SOURCE, false);
        return this;
    }

    Driver replace(String flow) {
        lifecycle().activate(flowOf(flow), SOURCE, true);
        return this;
    }

    Driver rebuild(String view) {
        lifecycle().rebuild(view, SourceAccess.NONE);
        return this;
    }

    Driver settle() {
        engine.settle();
        return this;
    }

    SourceContext source() {
        return source;
    }

    List<LockstepException> failures() {
        return settle().engine.progress().failures(name -> true);
    }

    List<String> notices() {
        return notices;
    }

    Driver insert(String table, String... rows) {
        Stream.of(rows).forEach(row -> write(batch -> batch.insertRow(table(table), row(table, row))));
        return this;
    }

    Driver update(String table, String after) {
        return update(table, null, after);
    }

    Driver update(String table, String before, String after) {
        return write(
                batch -> batch.updateRow(table(table), before == null ? null : row(table, before), row(table, after)));
    }

    Driver delete(String table, String before) {
        return write(batch -> batch.deleteRow(table(table), row(table, before)));
    }

    Driver truncate(String table) {
        return write(batch -> batch.truncate(table(table)));
    }

    /** Says that the source now has this table without some columns, or with others in their place. */
    Driver alter(String table, String... columns) {
        source.reporter().columnsChanged(table(table), Set.of(columns), "(something else)");
        return this;
    }

    /** The rows that follow are those of the wanted tables. The first snapshot begins by itself. */
    Driver copy() {
        return copying == null ? copy(TypedTable.all(source.store().wanted())) : this;
    }

    Driver copy(List<TypedTable> tables) {
        copying = tables;
        source.writer().beginSnapshot(copying);
        return this;
    }

    Driver snapshot() {
        copy().source
                .writer()
                .commitSnapshot(Instant.EPOCH, source.store().position().orElse("after the snapshot"));
        copying = null;
        return this;
    }

    /** Commits without a flush, so that transactions share a batch until something is read. */
    Driver commit(String transaction) {
        return write(batch -> batch.commit(transaction, null, "after " + transaction));
    }

    Driver commit(String transaction, Instant time, String position) {
        return write(batch -> batch.commit(transaction, time, position));
    }

    /** Each change is a batch of its own, so that a refusal is thrown by the call that caused it. */
    private Driver write(Consumer<EncodedBatch> change) {
        EncodedBatch batch = EncodedBatch.from(source.writer());
        change.accept(batch);
        source.writer().write(batch);
        return this;
    }

    /** The store as a kill would leave it now. */
    void copyTo(Path copy) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(folder.relativize(file)), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    PublishedView view(String name) {
        settle();
        return new RevisionStore(folder).view(name);
    }

    /** Every revision as "transaction: before > after; ...". */
    List<String> deltas(String name) {
        PublishedView view = view(name);
        List<String> deltas = new ArrayList<>();
        try (DeltaReader reader = view.deltas(folder.resolve("scratch"))) {
            for (long revision = view.listing().oldest(); reader.nextRevision(); revision++) {
                String changes = text(view, revision, reader).collect(Collectors.joining("; "));
                deltas.add(
                        (Objects.requireNonNullElse(reader.manifest().commit().transaction(), "basis") + ": " + changes)
                                .strip());
            }
        }
        return deltas;
    }

    List<String> rows(String name) {
        return rows(name, view(name).lastRevision());
    }

    List<String> rows(String name, long revision) {
        PublishedView view = view(name);
        try (Changes rows = view.rows(revision, folder.resolve("scratch"))) {
            return text(view, revision, rows).map(change -> change.substring(1)).toList();
        }
    }

    private static Stream<String> text(PublishedView view, long revision, Changes changes) {
        Schema old = view.descriptor().schemaAt(revision - 1);
        Schema schema = view.descriptor().schemaAt(revision);
        return Stream.generate(changes::next).takeWhile(Objects::nonNull).flatMap(change -> {
            String text = change.before() == null
                    ? "+" + text(schema, change.after())
                    : change.after() == null
                            ? "-" + text(old, change.before())
                            : text(old, change.before()) + " > " + text(schema, change.after());
            return Collections.nCopies((int) change.copies(), text).stream();
        });
    }

    private static String text(Schema schema, byte[] row) {
        List<Object> values = RowReader.valuesOf(row);
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) == null
                        ? "NULL"
                        : TextForm.format(schema.types().get(i), values.get(i)))
                .collect(Collectors.joining(", "));
    }

    TypedTable table(String name) {
        if (source.store().position().isEmpty()) {
            copy();
        }
        return (copying == null ? TypedTable.all(source.store().followed()) : copying)
                .stream()
                        .filter(table -> table.name().name().equals(name))
                        .findAny()
                        .orElseThrow();
    }

    private byte[] row(String table, String text) {
        Iterator<Column> columns = table(table).relation().schema().columns().iterator();
        RowWriter row = new RowWriter();
        for (String cell : text.split(", ", -1)) {
            Type type = columns.next().type();
            switch (cell) {
                case "NULL" -> row.putNull();
                case "MISSING" -> row.putMissing();
                case "UNCHANGED" -> row.putUnchanged();
                default -> row.putValue(TextForm.parse(type, cell));
            }
        }
        return row.finish();
    }

    static LockstepException errorOf(Runnable action) {
        return catchThrowableOfType(LockstepException.class, action::run);
    }

    @Override
    public void close() {
        engine.close();
    }
}
