package dev.lockstep.http.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.access.internal.Right;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.access.internal.TokenFile;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A real engine behind a real server on loopback, fed by hand. */
final class Shop implements AutoCloseable {
    static final String FLOW = """
            CREATE TABLE orders (id bigint PRIMARY KEY, region text, total numeric);
            CREATE TABLE salaries (id int PRIMARY KEY, cents int, heads int);
            CREATE MATERIALIZED VIEW book AS SELECT * FROM orders;
            CREATE MATERIALIZED VIEW revenue AS
            SELECT region, sum(total) AS revenue FROM orders GROUP BY region ORDER BY revenue DESC;
            CREATE MATERIALIZED VIEW shares AS SELECT id, cents / heads AS share FROM salaries;
            """;

    private final Closer closer = new Closer();
    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final JettyServer server;
    private final LiveEngine engine;
    private final SourceContext source;
    private final ChangeWriter writer;
    private final FlowEngine flowEngine;
    private int transactions;

    Shop(Path folder, String flow, HttpSettings settings) {
        server = JettyServer.listen(settings, notices::add);
        closer.add(server::close);
        HandFed connector = new HandFed();
        flowEngine = FlowEngine.at(folder.resolve("store"))
                .memory(8 << 20)
                .notices(notice -> {})
                .follow(opened -> connector, FlowDefinition.of(flow, "flow.sql"))
                .build();
        closer.add(flowEngine::close);
        engine = flowEngine.unwrap(LiveEngine.class);

        server.serve(flowEngine);
        flowEngine.start();
        source = connector.context.join();
        writer = source.writer();
        source.monitor().up();
    }

    /** A source that hands its context to the test, and waits to be stopped. */
    private static final class HandFed implements Source {
        final CompletableFuture<SourceContext> context = new CompletableFuture<>();
        private final CountDownLatch stopped = new CountDownLatch(1);

        @Override
        public void run(SourceContext given, boolean untilIdle) throws InterruptedException {
            context.complete(given);
            stopped.await();
        }

        @Override
        public void stop() {
            stopped.countDown();
        }
    }

    /** With empty tables as revision 0. */
    static Shop open(Path folder, String flow, HttpSettings settings) {
        return new Shop(folder, flow, settings).snapshot();
    }

    static HttpSettings settings(AccessPolicy access) {
        return settings(access, 64, Duration.ofMinutes(2));
    }

    static HttpSettings settings(AccessPolicy access, int maxSubscribers, Duration idleTimeout) {
        return new HttpSettings(
                ListenAddress.parse("127.0.0.1:0"),
                access,
                List.of("views.example"),
                List.of("https://app.example"),
                maxSubscribers,
                idleTimeout,
                Duration.ofMillis(20));
    }

    static AccessPolicy guardedBy(TokenEditor tokens) {
        return new AccessPolicy(Optional.of(TokenFile.open(tokens.path())), Optional.empty(), false);
    }

    static List<Right> rights(String... tables) {
        return Stream.of(tables).map(Right::parse).toList();
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    Shop snapshot() {
        writer.beginSnapshot(source.store().wanted());
        writer.commitSnapshot(Instant.now(), "start");
        return settle();
    }

    Shop insert(String table, String... cells) {
        writer.write(writer.newBatch().insert(table(table), (Object[]) cells));
        return this;
    }

    Shop update(String table, String... cells) {
        writer.write(writer.newBatch().update(table(table), (Object[]) cells));
        return this;
    }

    Shop commit() {
        return commitAt(Instant.now());
    }

    Shop commitAt(Instant time) {
        transactions++;
        writer.write(writer.newBatch().commit("tx" + transactions, time, "after " + transactions));
        writer.flush();
        return this;
    }

    /** Says that a table's rows have changed with no event. */
    Shop distrust(String table) {
        source.reporter().needsRepair(table(table), "it was rewritten");
        return settle();
    }

    /** Copies that table again, which now has one row. */
    Shop copyAgain(String table, String... cells) {
        writer.beginSnapshot(source.store().wanted());
        insert(table, cells);
        writer.commitSnapshot(Instant.now(), "copied");
        return settle();
    }

    /** Rewrites a table with another type of one column, and with one row. */
    Shop retype(String table, String column, Type type, String... cells) {
        distrust(table);
        TypedTable old = TypedTable.of(source.store().wanted().get(0));
        Schema schema = old.relation().schema();
        List<Column> columns = schema.columns().stream()
                .map(each -> each.name().equals(column) ? new Column(column, type, each.nullable()) : each)
                .toList();
        Relation next = new Relation(old.name(), new Schema(columns, schema.key()));
        SourceTable retyped = old.redefined(next, Redefinition.byName(schema, next.schema(), "it was retyped"));
        writer.beginSnapshot(List.of(retyped));
        writer.write(writer.newBatch().insert(retyped, (Object[]) cells));
        writer.commitSnapshot(Instant.now(), "retyped");
        return settle();
    }

    Shop rename(String table, String name) {
        TypedTable old = TypedTable.of(table(table));
        Schema schema = old.relation().schema();
        ReporterDetails.of(source.reporter())
                .redefine(old.redefined(
                        new Relation(RelationName.of(name), schema),
                        Redefinition.byName(schema, schema, "it was renamed")));
        return settle();
    }

    Shop command(Consumer<Lifecycle> command) {
        engine.run(core -> command.accept(core.lifecycle()));
        return settle();
    }

    private Shop settle() {
        engine.await((core, isIdle) -> isIdle);
        return this;
    }

    FlowEngine flowEngine() {
        return flowEngine;
    }

    SourceMonitor source() {
        return source.monitor();
    }

    LiveEngine engine() {
        return engine;
    }

    Client client() {
        return new Client(server.url());
    }

    private SourceTable table(String name) {
        return Stream.concat(source.store().followed().stream(), source.store().wanted().stream())
                .filter(table -> table.tableName().equals(name))
                .findAny()
                .orElseThrow();
    }

    @Override
    public void close() {
        closer.close();
        assertThat(notices).isEmpty();
    }
}
