package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.feed.SinkFeed;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.jdbc.PostgresSink;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL changes a table with no event, and both sinks take the repair as one more delta. */
class SinkRepairTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String STATE = "SELECT state || ' ' || revision FROM lockstep._lockstep_positions";

    @Test
    void aRepairNeedsNoReload(@TempDir Path folder) throws Exception {
        ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
        String topics = "kafka://" + ScratchKafka.shared().bootstrap() + "/repaired";
        Cli cli = new Cli(folder).withFlow(Bank.flowOf("branch_totals"));
        try (Bank bank = new Bank(10);
                ViewReader reader = KafkaViews.reader(topics, "branch_totals", new Properties())) {
            cli.catchUp(bank.url(), "--sink", reports.url(), "--sink", topics);
            String untouched = "SELECT xmin FROM lockstep.branch_totals WHERE id = 0";
            List<String> writer = reports.column(untouched);
            bank.database().execute("ALTER TABLE branches ALTER balance TYPE int USING id * 7");

            Cli.Result run = cli.call(
                    "run",
                    cli.flow(),
                    "--source",
                    bank.url(),
                    "--until-idle",
                    "--sink",
                    reports.url(),
                    "--sink",
                    topics);

            assertThat(run.succeeded().err()).doesNotContain("whole again", "loaded again");
            assertThat(reports.column("SELECT t::text FROM lockstep.branch_totals t"))
                    .containsExactlyInAnyOrderElementsOf(bank.database().column("SELECT t::text FROM branches t"));
            assertThat(reports.column(untouched)).isEqualTo(writer);
            assertThat(reports.column(STATE)).containsExactly("running 1");
            try (RelationalRevision basis = reader.oldest(PATIENCE).orElseThrow()) {
                Next.Delta repair = (Next.Delta) reader.next(basis.manifest().position(), PATIENCE);
                assertThat(repair.manifest().repair().orElseThrow().cause()).contains("branches");
                assertThat(repair.changes()).hasSize(2);
            }
        }
    }

    @Test
    void thePositionTableShowsAViewThatWaitsForItsRepair(@TempDir Path folder) throws Exception {
        ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
        Cli cli = new Cli(folder).withFlow(Bank.flowOf("branch_totals"));
        try (Bank bank = new Bank(10)) {
            cli.catchUp(bank.url(), "--sink", reports.url());
            Settings settings = Settings.inline(16 << 20, Clock.systemUTC(), notice -> {});
            try (LiveEngine engine = LiveEngine.open(cli.store(), settings, Engine::open);
                    SinkFeed feed = SinkFeed.start(engine, PostgresSink.to(reports.url()), notice -> {})) {
                SourceContext source = engine.sourceContext();
                source.reporter().needsRepair(source.store().followed().get(0), "it was rewritten");
                feed.drain(PATIENCE);
            }
            assertThat(reports.column(STATE)).containsExactly("repairing 0");

            cli.catchUp(bank.url(), "--sink", reports.url());
            assertThat(reports.column(STATE)).containsExactly("running 1");
        }
    }
}
