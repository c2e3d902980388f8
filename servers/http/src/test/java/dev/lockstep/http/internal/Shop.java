package dev.lockstep.http.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.access.internal.Right;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.access.internal.TokenFile;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.Lifecycle;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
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
    private final Ingest ingest;
    private final JettyServer.Serving serving;
    private int transactions;

    Shop(Path folder, String flow, HttpSettings settings) {
        server = JettyServer.listen(settings, notices::add);
        closer.add(server::close);
        engine = LiveEngine.open(
                folder.resolve("store"),
                Settings.inline(8 << 20, Clock.systemUTC(), notice -> {}),
                Engine::openOrCreate);
        closer.add(engine::close);
        engine.run(
                core -> core.lifecycle().run(Flow.parse(flow, "flow.sql"), SourceAccess.of(Optional.empty()), false));
        serving = server.serve(engine, Optional.empty());
        closer.add(serving::close);
        ingest = engine.ingest();
        ingest.monitor().up();
        engine.start();
    }

    /** With empty tables as revision 0. */
    static Shop open(Path folder, String flow, HttpSettings settings) {
        return new Shop(folder, flow, settings).snapshot();
    }

    static HttpSettings settings(AccessPolicy access) {
        return settings(access, 64, Duration.ofMinutes(2));
    }

    static HttpSettings settings(AccessPolicy access, int maxSubscribers, Duration patience) {
        return new HttpSettings(
                ListenAddress.parse("127.0.0.1:0"),
                access,
                List.of("views.example"),
                List.of("https://app.example"),
                maxSubscribers,
                patience,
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
        ingest.beginSnapshot(ingest.wanted());
        ingest.commitSnapshot(Instant.now(), "start");
        return settle();
    }

    Shop insert(String table, String... cells) {
        ingest.insert(table(table).number(), row(table, cells));
        return this;
    }

    Shop update(String table, String... cells) {
        ingest.update(table(table).number(), null, row(table, cells));
        return this;
    }

    Shop commit() {
        return commitAt(Instant.now());
    }

    Shop commitAt(Instant time) {
        transactions++;
        ingest.commit("tx" + transactions, time, "after " + transactions);
        ingest.flush();
        return this;
    }

    /** Says that a table's rows have changed with no event. */
    Shop distrust(String table) {
        ingest.repair(table(table).number(), "it was rewritten");
        return settle();
    }

    /** Copies that table again, which now has one row. */
    Shop copyAgain(String table, String... cells) {
        ingest.beginSnapshot(ingest.wanted());
        insert(table, cells);
        ingest.commitSnapshot(Instant.now(), "copied");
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

    void stopServing() {
        serving.close();
    }

    SourceMonitor source() {
        return ingest.monitor();
    }

    LiveEngine engine() {
        return engine;
    }

    Client client() {
        return new Client(server.url());
    }

    private SourceTable table(String name) {
        return Stream.concat(ingest.tables().stream(), ingest.wanted().stream())
                .filter(table -> table.name().name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private byte[] row(String table, String... cells) {
        RowWriter row = new RowWriter();
        for (int column = 0; column < cells.length; column++) {
            row.putValue(
                    cells[column] == null
                            ? null
                            : TextForm.parse(
                                    table(table).relation().schema().types().get(column), cells[column]));
        }
        return row.finish();
    }

    @Override
    public void close() {
        closer.close();
        assertThat(notices).isEmpty();
    }
}
