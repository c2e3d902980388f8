package dev.lockstep.system.events;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cli.Cli;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.input.Flows;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.debezium.json.DebeziumAdapter;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.spi.source.Source;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter between a real DebeziumEngine and a store. */
class KafkaSourceAdapterTest {
    @TempDir
    Path folder;

    private final KafkaSourceLedger ledger = new KafkaSourceLedger(20);
    private final Properties debezium = ledger.connector();
    private Cli cli;

    @BeforeEach
    void configure() throws IOException {
        cli = new Cli(folder).withFlow(KafkaSourceLedger.FLOW);
        debezium.put("offset.storage.file.filename", offsets().toString());
        debezium.put("offset.flush.interval.ms", "0");
        // The slot then keeps everything, so that older offsets bring it again.
        debezium.put("lsn.flush.mode", "manual");
    }

    @AfterEach
    void end() {
        ledger.close();
    }

    private Path offsets() {
        return folder.resolve("offsets");
    }

    /** Both engines, each on a thread of its own. */
    private final class Pipeline implements AutoCloseable {
        private final DebeziumAdapter adapter = new DebeziumAdapter(debezium);
        private final Source source = adapter.source().open(ConnectorContext.of(notice -> {}, Clock.systemUTC()));
        private final CompletableFuture<Throwable> theirEnd = new CompletableFuture<>();
        private final DebeziumEngine<ChangeEvent<String, String>> theirs = DebeziumEngine.create(
                        io.debezium.engine.format.Json.class)
                .using(debezium)
                .using((succeeded, message, error) -> theirEnd.complete(error))
                .notifying(adapter)
                .build();
        private final CompletableFuture<Void> ourEnd =
                CompletableFuture.runAsync(this::runOurs, task -> new Thread(task).start());

        Pipeline() {
            new Thread(theirs).start();
        }

        private void runOurs() {
            Settings settings = Settings.inline(16 << 20, Clock.systemUTC(), notice -> {});
            try (LiveEngine engine = LiveEngine.open(cli.store(), settings, Engine::openOrCreate)) {
                engine.run(
                        core -> core.lifecycle().run(Flows.read(cli.flow()), SourceAccess.of(Optional.empty()), false));
                engine.start();
                SourceRunner.run(source, engine.sourceContext(), false);
            }
        }

        void awaitRevision(int revision) {
            Cli.patiently().pollInterval(Duration.ofMillis(100)).until(() -> {
                ourEnd.getNow(null);
                assertThat(theirEnd.getNow(null)).doesNotThrowAnyException();
                return cli.status("books").get("revision") instanceof Integer newest && newest >= revision;
            });
        }

        Throwable theirFailure() {
            Cli.patiently().until(theirEnd::isDone);
            return theirEnd.join();
        }

        @Override
        public void close() throws IOException {
            if (!theirEnd.isDone()) {
                theirs.close();
            }
            source.close();
            Cli.patiently().until(() -> theirEnd.isDone() && ourEnd.isDone());
        }
    }

    @Test
    void whatComesAgainAfterARestartCountsOnce() throws Exception {
        byte[] earlyOffsets;
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(0);
            ledger.startPosting();
            pipeline.awaitRevision(10);
            pipeline.source.stop();
            assertThat(pipeline.theirFailure()).hasStackTraceContaining("Lockstep takes no more records");
            earlyOffsets = Files.readAllBytes(offsets());
        }
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(ledger.transactions() + 20);
        }
        Files.write(offsets(), earlyOffsets);
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(ledger.transactions() + 5);
            ledger.stopPosting();
            pipeline.awaitRevision(ledger.transactions());
        }
        ledger.assertOneBalancedRevisionEach(cli);
    }

    @Test
    void aStoreThatIsOlderThanTheOffsetsIsRefused() throws Exception {
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(0);
            ledger.payInterest();
            pipeline.awaitRevision(1);
        }
        Cli older = new Cli(Files.createDirectory(folder.resolve("older"))).withFlow(KafkaSourceLedger.FLOW);
        cli.call("backup", folder.resolve("backup")).succeeded();
        older.call("restore", folder.resolve("backup")).succeeded();
        try (Pipeline pipeline = new Pipeline()) {
            ledger.payInterest();
            pipeline.awaitRevision(2);
        }

        cli = older;
        ledger.payInterest();
        try (Pipeline pipeline = new Pipeline()) {
            assertThat(pipeline.theirFailure()).hasStackTraceContaining("after a transaction that this store lacks");
        }
    }

    @Test
    void aMessageOutsideATransactionIsNoCommitThatTheStoreLacks() throws Exception {
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(0);
            ledger.payInterest();
            pipeline.awaitRevision(1);
            String lsn = ledger.database()
                    .column("SELECT pg_logical_emit_message(false, 'beat', '') - '0/0'")
                    .get(0);
            Cli.patiently()
                    .until(() -> Files.exists(offsets())
                            && Files.readString(offsets(), ISO_8859_1).contains(lsn));
        }
        ledger.payInterest();
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(2);
        }
        ledger.assertOneBalancedRevisionEach(cli);
    }

    @Test
    void aNewStoreMustBeToldOfTruncates() throws Exception {
        debezium.remove("skipped.operations");
        try (Pipeline pipeline = new Pipeline()) {
            assertThat(pipeline.theirFailure()).hasStackTraceContaining("skipped.operations");
        }
    }

    @Test
    void withoutTransactionMetadataBothEnginesAreTold() throws Exception {
        debezium.remove("provide.transaction.metadata");
        try (Pipeline pipeline = new Pipeline()) {
            pipeline.awaitRevision(0);
            ledger.payInterest();

            assertThat(pipeline.theirFailure()).hasStackTraceContaining("no transaction metadata");
            assertThatThrownBy(pipeline.ourEnd::join)
                    .cause()
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            error -> assertThat(error.report()).contains("provide.transaction.metadata=true"));
        }
        assertThat(cli.revisions("books")).hasSize(1);
    }
}
