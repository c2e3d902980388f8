package dev.lockstep.system.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.cli.Revision;
import dev.lockstep.system.crash.MigratingBank.Migration;
import dev.lockstep.testing.Pgbench;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every kind of migration in a random order, beside pgbench, with kills of the engine and a promotion among them. Nobody gives the
 * engine a command. An even seed runs PostgreSQL 18, whose slot fails over, and an odd one 16, whose slot is lost.
 */
class RandomMigrationsTest {
    private static final long SEED = Long.getLong("seed", 2);
    private static final int ROUNDS = Integer.getInteger("rounds", 1);
    private static final int KILLS_PER_ROUND = 3;
    private static final boolean SLOT_FAILS_OVER = SEED % 2 == 0;

    /** How many renames and swaps can always be traced at once. The history of names has no order, and is lost with the slot. */
    private static final int TRACEABLE = SLOT_FAILS_OVER ? 2 : 1;

    private record Answer(Object transaction, Map<String, Object> views) {
        @SuppressWarnings("unchecked")
        Map<Map<String, Object>, Long> rowsOf(String view) {
            return Json.bag((List<Map<String, Object>>) views.get(view));
        }
    }

    private interface Step {
        void run() throws Exception;
    }

    private final Random random = new Random(SEED);
    private final List<String> story = new ArrayList<>(List.of("seed " + SEED));
    /** What the database held after each transaction, on the first primary and then on the second. */
    private final List<Answer> history = new ArrayList<>();

    /** The renames and swaps since the views were last known to have caught up. */
    private int unseenNameChanges;

    private Cli cli;
    private ScratchPostgres primary;
    private ScratchPostgres standby;
    private ScratchDatabase database;
    private MigratingBank bank;
    private Pgbench load;
    private Process engine;
    private int runs;

    @Test
    void everyRevisionIsOneThatTheDatabaseHeld(@TempDir Path folder) throws Exception {
        cli = new Cli(folder).withFlow(MigratingBank.flow());
        primary = ScratchPostgres.start(SLOT_FAILS_OVER ? 18 : 16, Map.of("timezone", "Asia/Kathmandu"));
        database = primary.createDatabase();
        bank = new MigratingBank(database, random);
        standby = primary.startStandby(Map.of());
        startEngine();
        awaitViews();

        load = startLoad();
        for (Step step : shuffledSteps()) {
            step.run();
            pause();
        }
        load.close();
        awaitViews();

        history.addAll(answers());
        for (String view : MigratingBank.views()) {
            requireOnlyAnswers(view);
        }
        assertThat(cli.revisions(MigratingBank.BYSTANDER))
                .as("the repairs of the view that no migration concerns, in %s", story)
                .filteredOn(revision -> revision.commit().containsKey("repair"))
                .hasSize(SLOT_FAILS_OVER ? 0 : 1);
    }

    @AfterEach
    void endProcesses() throws InterruptedException {
        if (engine != null) {
            engine.destroyForcibly().waitFor();
        }
        primary.close();
        standby.close();
    }

    private List<Step> shuffledSteps() {
        List<Step> steps = new ArrayList<>(List.of(this::promote));
        for (int round = 0; round < ROUNDS; round++) {
            steps.addAll(Collections.nCopies(KILLS_PER_ROUND, this::kill));
            for (Migration migration : Migration.values()) {
                steps.add(() -> migrate(migration));
            }
        }
        Collections.shuffle(steps, random);
        return steps;
    }

    private void migrate(Migration migration) {
        if (migration.passesName() && ++unseenNameChanges > TRACEABLE) {
            int turn = lastTurn();
            Cli.patiently().until(() -> lastTurn() > turn);
            awaitViews();
            unseenNameChanges = 1;
        }
        story.add(migration.name());
        bank.run(migration);
    }

    /** Some steps follow at once, some after a few transactions, and some once every view has dealt with the steps so far. */
    private void pause() {
        int choice = random.nextInt(3);
        int target = lastTurn() + choice * random.nextInt(10);
        Cli.patiently().until(() -> lastTurn() >= target);
        if (choice == 2) {
            awaitViews();
        }
    }

    private Pgbench startLoad() {
        return Pgbench.script(database, 2, 40, MigratingBank.PGBENCH);
    }

    private void startEngine() throws IOException {
        String url = "postgres://bank@127.0.0.1:%d,127.0.0.1:%d/%s"
                .formatted(primary.port(), standby.port(), database.name());
        engine = cli.start("run" + ++runs, "run", cli.flow(), "--source", url);
    }

    /** The steps that follow at once fall into the next run's backlog. */
    private void kill() throws Exception {
        story.add("kill -9");
        requireRunning();
        engine.destroyForcibly().waitFor();
        startEngine();
    }

    private void promote() {
        story.add("promotion");
        load.close();
        history.addAll(answers());
        if (SLOT_FAILS_OVER) {
            standby.syncSlots(primary);
        } else {
            standby.awaitReplayOf(primary);
        }
        primary.crash();
        standby.promote();
        database = standby.database(database.name());
        database.execute("DELETE FROM answers");
        bank.moveTo(database);
        load = startLoad();
    }

    private int lastTurn() {
        return Integer.parseInt(database.column("SELECT max(turn) FROM answers").get(0));
    }

    private List<Answer> answers() {
        return answersFrom(0);
    }

    @SuppressWarnings("unchecked")
    private List<Answer> answersFrom(int turn) {
        return database.column("SELECT to_jsonb(a) FROM answers a WHERE turn >= " + turn + " ORDER BY turn").stream()
                .map(Json::object)
                .map(row -> new Answer(row.get("transaction"), (Map<String, Object>) row.get("views")))
                .toList();
    }

    /** Waits until each view shows what the database holds now, or has held since. */
    private void awaitViews() {
        int turn = lastTurn();
        for (String view : MigratingBank.views()) {
            await().atMost(Duration.ofMinutes(1))
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(50))
                    .failFast(this::requireRunning)
                    .untilAsserted(() -> {
                        Map<Map<String, Object>, Long> rows = Json.bag(cli.jsonLines("show", view));
                        List<Answer> since = answersFrom(turn);
                        assertThat(since.stream()
                                        .anyMatch(answer -> answer.rowsOf(view).equals(rows)))
                                .as(() -> "%s\nshows %s\nand not %s\nafter %s\n%s"
                                        .formatted(
                                                cli.status(view),
                                                rows,
                                                since.get(since.size() - 1).rowsOf(view),
                                                story,
                                                log()))
                                .isTrue();
                    });
        }
    }

    private void requireRunning() {
        assertThat(engine.isAlive())
                .as(() -> "the engine runs after " + story + "\n" + log())
                .isTrue();
    }

    private String log() {
        try {
            return Files.readString(cli.folder().resolve("run" + runs + ".err"));
        } catch (IOException e) {
            return e.toString();
        }
    }

    /** A revision that names a transaction has the answer after it. Any other has some answer, and all come in the history's order. */
    private void requireOnlyAnswers(String view) {
        List<Map<String, Object>> rows = new ArrayList<>();
        Set<Object> identities = new HashSet<>();
        int place = 0;
        for (Revision revision : cli.revisions(view)) {
            revision.applyTo(rows);
            identities.add(revision.commit().get("identity"));
            Object transaction = revision.commit().get("transaction");
            Map<Map<String, Object>, Long> shown = Json.bag(rows);
            while (place < history.size()
                    && !((transaction == null
                                    || transaction.equals(history.get(place).transaction()))
                            && history.get(place).rowsOf(view).equals(shown))) {
                place++;
            }
            assertThat(place)
                    .as("the place in the history of %s of %s, with %s, after %s", revision.commit(), view, rows, story)
                    .isLessThan(history.size());
        }
        assertThat(identities).hasSize(1);
        assertThat(Json.bag(rows)).isEqualTo(history.get(history.size() - 1).rowsOf(view));
    }
}
