package dev.lockstep.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kit.sink.SinkKit;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSinkTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final ScratchDatabase REPORTS = ScratchPostgres.shared().createDatabase();
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    private record Schema(String name) implements SinkKit.Destination {
        Schema() {
            this("views_" + SCHEMAS.incrementAndGet());
        }

        @Override
        public SinkConnector connector() {
            return SinkConnector.of(REPORTS.url() + "?schema=" + name);
        }

        @Override
        public List<String> read(String view, String column) {
            String table = name + "." + view;
            return REPORTS.column("SELECT to_regclass('" + table + "')").get(0) == null
                    ? List.of()
                    : REPORTS.column("SELECT " + column + " FROM " + table).stream()
                            .map(String::valueOf)
                            .toList();
        }
    }

    @TestFactory
    Stream<DynamicTest> keepsTheContract() {
        return SinkKit.of(Schema::new).withPatience(Duration.ZERO).checks();
    }

    /** Stores keep each sink's retention under its name. */
    @ParameterizedTest
    @CsvSource({
        "postgresql://app@db/shop?sslmode=require, postgres://app@db:5432/shop",
        "postgres://app@db:6432/shop?schema=lockstep, postgres://app@db:6432/shop",
        "postgres://app@db/shop?schema=reports, postgres://app@db:5432/shop?schema=reports"
    })
    void aDestinationHasOneNameHoweverItIsSpelt(String url, String name) {
        assertThat(PostgresSink.to(url).name()).isEqualTo(name);
        assertThat(SinkConnector.of(url).name()).isEqualTo(name);
    }

    @Test
    void aWrongUrlIsRefusedAtOnce() {
        assertThrows(ErrorCode.BAD_ARGUMENT, () -> PostgresSink.to("postgres://app:secret@db/shop"));
        assertThrows(ErrorCode.BAD_ARGUMENT, () -> PostgresSink.to("postgres://app@db/shop?shema=reports"));
        assertThrows(ErrorCode.BAD_ARGUMENT, () -> PostgresSink.to("postgres://app@db/shop?schema=" + "é".repeat(32)));
    }

    @Test
    void aSchemaServesOneStore() {
        Schema schema = new Schema();
        connect(schema.connector());

        assertThrows(ErrorCode.SINK_REFUSED, () -> connect(schema.connector()));
    }

    @Test
    void credentialsAreAskedForAtEachConnection() throws IOException {
        REPORTS.execute("CREATE ROLE rotating LOGIN PASSWORD 'first'; GRANT CREATE ON DATABASE " + REPORTS.name()
                + " TO rotating");
        Path rules = ScratchPostgres.shared().dataFolder().resolve("pg_hba.conf");
        Files.writeString(rules, "host all rotating 127.0.0.1/32 scram-sha-256\n" + Files.readString(rules));
        REPORTS.execute("SELECT pg_reload_conf()");
        AtomicReference<String> password = new AtomicReference<>("wrong");
        Schema schema = new Schema();
        SinkConnector sink = PostgresSink.to(
                REPORTS.url() + "?schema=" + schema.name(),
                ConnectorOptions.none().withCredentials(() -> Credentials.of("rotating", password.get())));
        assertThrows(ErrorCode.SINK_REFUSED, () -> connect(sink));

        password.set("first");
        try (FlowEngine engine = FlowEngine.inMemory().open()) {
            engine.activate("CREATE TABLE t (id int PRIMARY KEY); CREATE MATERIALIZED VIEW ids AS TABLE t");
            engine.publishTo(sink);
            insertAndAwait(engine, schema, 1);

            password.set("second");
            REPORTS.execute("ALTER ROLE rotating PASSWORD 'second'");
            REPORTS.execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'rotating'");
            insertAndAwait(engine, schema, 2);
        }
    }

    private static void insertAndAwait(FlowEngine engine, Schema schema, int id) {
        try (Transaction transaction = engine.manualSource().begin()) {
            transaction.insert("t", id).commit("t" + id);
        }
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(schema.read("ids", "id")).hasSize(id));
    }

    private static void connect(SinkConnector sink) {
        sink.open(new SinkContext(UUID.randomUUID(), notice -> {}, abort -> {})).close();
    }

    private static void assertThrows(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
    }
}
