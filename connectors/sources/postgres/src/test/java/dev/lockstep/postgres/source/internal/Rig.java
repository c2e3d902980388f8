package dev.lockstep.postgres.source.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.GroupReceiver;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A database of one test's own, and the sources and stores that follow it. */
final class Rig implements AfterEachCallback {
    static final PostgresTimeouts QUICK =
            new PostgresTimeouts(Duration.ofMillis(300), Duration.ofMillis(300), Duration.ofSeconds(30));

    final ScratchDatabase database;
    final List<String> notices = new CopyOnWriteArrayList<>();
    private final List<PostgresSource> sources = new ArrayList<>();

    /** A source that runs on a thread of its own. */
    record Following(PostgresSource source, CompletableFuture<Void> run) {
        void stop() {
            source.stop();
            run.join();
        }

        LockstepException failure() {
            return (LockstepException)
                    catchThrowableOfType(CompletionException.class, run::join).getCause();
        }
    }

    Rig() {
        this(ScratchPostgres.shared().createDatabase());
    }

    Rig(ScratchDatabase database) {
        this.database = database;
    }

    static LockstepException refusal(ErrorCode code, Runnable call) {
        LockstepException refusal = catchThrowableOfType(LockstepException.class, call::run);
        assertThat(refusal).as("a refusal with %s", code).isNotNull();
        assertThat(refusal.code()).as(refusal.report()).isEqualTo(code);
        return refusal;
    }

    static void eventually(Runnable assertion) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(assertion::run);
    }

    PostgresSource source() {
        return source(database.url());
    }

    PostgresSource source(String url) {
        return source(url, QUICK);
    }

    PostgresSource source(String url, PostgresTimeouts timeouts) {
        PostgresSource source = new PostgresSource(
                PostgresSource.addressOf(PostgresSourceProvider.URL_FORM.parse(url), ConnectorOptions.none()),
                notices::add,
                timeouts);
        sources.add(source);
        return source;
    }

    /** For tests that step the parts of a run by hand. */
    FollowContext context(MemoryStore store) {
        return new FollowContext(store, true, new StopSignal(), notices::add, QUICK.heartbeat(), QUICK.outage());
    }

    Relation table(String name) {
        return source().catalog().orElseThrow().find(RelationName.of(name)).orElseThrow();
    }

    void requireCapturable(String url, List<Relation> tables) {
        Finding.requireNoneBlocks(source(url)
                .catalog()
                .orElseThrow()
                .examine(tables.stream().map(TableUse::of).toList()));
    }

    void requireCapturable(String... tables) {
        requireCapturable(database.url(), Stream.of(tables).map(this::table).toList());
    }

    MemoryStore store(String... tables) {
        return new MemoryStore(
                UUID.randomUUID(), Stream.of(tables).map(this::table).toList());
    }

    /** A store that holds a snapshot of these tables. */
    MemoryStore capture(String... tables) {
        return catchUp(store(tables));
    }

    MemoryStore catchUp(MemoryStore store) {
        source().run(store, true);
        return store;
    }

    Following follow(MemoryStore store) {
        return follow(source(), store);
    }

    Following follow(PostgresSource source, MemoryStore store) {
        return new Following(
                source, CompletableFuture.runAsync(() -> source.run(store, false), task -> new Thread(task).start()));
    }

    void execute(String script) {
        database.execute(script);
    }

    /** Commits one transaction, and gives its id. */
    String commit(String statements) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN; " + statements);
            ResultSet id = statement.executeQuery("SELECT txid_current()");
            id.next();
            String xid = id.getString(1);
            statement.execute("COMMIT");
            return xid;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** All that Lockstep has created in this database. */
    List<String> attachments() {
        return database.column("""
                SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
                UNION ALL SELECT pubname FROM pg_publication""");
    }

    boolean isVersion14() {
        return database.column("SHOW server_version_num").get(0).startsWith("14");
    }

    List<String> published() {
        return database.column("SELECT tablename FROM pg_publication_tables ORDER BY 1");
    }

    void awaitNotice(String part) {
        eventually(() -> assertThat(notices).anyMatch(notice -> notice.contains(part)));
    }

    /** Feeds an assembler from a slot, up to the present end of the log. */
    static void stream(
            PostgresSession session, String slot, WalPosition start, RecordAssembler assembler, MemoryStore store) {
        long end = ReplicationSlot.emitMarker(session);
        StopSignal stop = new StopSignal();
        try (ReplicationStream stream = ReplicationStream.open(
                session.address(), slot, ReplicationSlot.nameOf(store.storeId()), start.lsn(), stop)) {
            GroupReceiver receiver = new GroupReceiver(stream, stop);
            while (assembler.position().isBefore(end)) {
                receiver.receive(QUICK.heartbeat()).forEach(xid -> {}, assembler::accept);
                store.flush();
            }
        }
    }

    void awaitStreaming() {
        eventually(() -> assertThat(database.column("""
                SELECT state FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid
                WHERE database = current_database()""")).containsExactly("streaming"));
    }

    /** A table's rows as PostgreSQL prints them, in the form of {@link MemoryStore#rows}. */
    List<List<String>> rows(Relation table) {
        String columns = table.schema().columns().stream()
                .map(column ->
                        PostgresClient.quote(column.name()) + (column.type().kind() == Kind.BOOLEAN ? "::text" : ""))
                .collect(joining(", "));
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SET IntervalStyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3");
            ResultSet result =
                    statement.executeQuery("SELECT " + columns + " FROM " + PostgresSession.quote(table.name()));
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= table.schema().columns().size(); i++) {
                    row.add(requireNonNullElse(result.getString(i), "<NULL>"));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void assertMirrored(MemoryStore store) {
        for (TypedTable table : store.tables()) {
            assertThat(sorted(store.rows(table.number()))).containsExactlyElementsOf(sorted(rows(table.relation())));
        }
    }

    private static List<List<String>> sorted(List<List<String>> rows) {
        return rows.stream().sorted(Comparator.comparing(Object::toString)).toList();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        sources.forEach(PostgresSource::close);
    }
}
