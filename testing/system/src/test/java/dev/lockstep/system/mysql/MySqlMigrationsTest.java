package dev.lockstep.system.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each script in {@code src/test/resources/mysql-migrations}, beside a running engine and while another is stopped. A view must
 * keep its identity, and each of its revisions must be an answer that the server gave: for one that names a transaction, the answer
 * after that.
 *
 * <p>A script has a statement on each line, and {@code @} stands for its table. Its sections are {@code -- schema}, {@code -- view}
 * with a query of both dialects, any number of {@code -- otherwise} with the query to ask where the view's no longer runs, and a {@code
 * -- step} for each group of statements after which the running engine catches up. {@code -- copies: N} says how often the table
 * must be copied again.
 */
class MySqlMigrationsTest {
    private static final Path SCRIPTS = Path.of("src/test/resources/mysql-migrations");

    @TempDir
    Path folder;

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    /** @param answers by the number of a GTID, the rows from there on, or nothing while no query runs */
    private record Script(
            String name, List<List<String>> sections, NavigableMap<Long, Optional<List<String>>> answers) {
        static Script read(Path file) throws IOException {
            String name = file.getFileName().toString().replace(".sql", "");
            return new Script(
                    name,
                    Stream.of(Files.readString(file).replace("@", name).split("(?m)^-- ", -1))
                            .map(section -> section.lines().toList())
                            .filter(lines -> !lines.isEmpty())
                            .toList(),
                    new TreeMap<>());
        }

        List<List<String>> sections(String heading) {
            return sections.stream()
                    .filter(lines -> lines.get(0).matches(heading))
                    .map(lines -> lines.subList(1, lines.size()))
                    .toList();
        }

        Optional<Long> copies() {
            return sections.stream()
                    .map(lines -> lines.get(0))
                    .filter(heading -> heading.startsWith("copies: "))
                    .map(heading -> Long.valueOf(heading.substring("copies: ".length())))
                    .findAny();
        }

        String view() {
            return "v_" + name;
        }
    }

    @Test
    void aViewLivesThroughEachMigrationAndIsNeverWrong() throws IOException, SQLException {
        List<Script> scripts = new ArrayList<>();
        try (Stream<Path> files = Files.list(SCRIPTS)) {
            for (Path file : files.sorted().toList()) {
                scripts.add(Script.read(file));
            }
        }
        scripts.removeIf(script -> !script.name().matches(System.getProperty("script", ".*")));
        assertThat(scripts).isNotEmpty();
        String flow = scripts.stream()
                .map(script -> "CREATE MATERIALIZED VIEW " + script.view() + " AS "
                        + script.sections("view").get(0).get(0) + ";\n")
                .collect(joining("", "CREATE MATERIALIZED VIEW rounds AS SELECT count(*) AS n FROM finished;\n", ""));
        Cli running = new Cli(Files.createDirectory(folder.resolve("running"))).withFlow(flow);
        Cli stopped = new Cli(Files.createDirectory(folder.resolve("stopped"))).withFlow(flow);
        String notices;
        try (Connection connection = database.connect();
                Statement session = connection.createStatement()) {
            session.execute("CREATE TABLE finished (round int)");
            for (Script script : scripts) {
                session.execute(String.join("", script.sections("schema").get(0)));
                script.answers().put(0L, answer(session, script));
            }
            stopped.catchUp(database.url());
            running.catchUp(database.url());
            try (Cli.Background engine = running.follow(database.url())) {
                int rounds = scripts.stream()
                        .mapToInt(script -> script.sections("step").size())
                        .max()
                        .orElseThrow();
                for (int round = 0; round < rounds; round++) {
                    for (Script script : scripts) {
                        takeStep(session, script, round);
                    }
                    session.execute("INSERT INTO finished VALUES (" + round + ")");
                    awaitRounds(running, round + 1);
                }
                notices = engine.stop().err();
            }
        }
        String backlogNotices = stopped.call("run", stopped.flow(), "--source", database.url(), "--until-idle")
                .err();

        SoftAssertions.assertSoftly(softly -> scripts.forEach(script -> {
            softly.check(() -> check(running, script, notices));
            softly.check(() -> check(stopped, script, backlogNotices));
        }));
    }

    private void takeStep(Statement session, Script script, int round) throws SQLException {
        List<List<String>> steps = script.sections("step");
        for (String statement : round < steps.size() ? steps.get(round) : List.<String>of()) {
            session.execute(statement);
            try (ResultSet gtids = session.executeQuery(
                    database.server().isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed")) {
                gtids.next();
                script.answers().put(numberOf(gtids.getString(1)), answer(session, script));
            }
        }
    }

    private static long numberOf(String gtids) {
        return Long.parseLong(gtids.replaceFirst("(?s).*\\D", ""));
    }

    private static Optional<List<String>> answer(Statement session, Script script) throws SQLException {
        for (List<String> query : script.sections("view|otherwise")) {
            try (ResultSet rows = session.executeQuery(query.get(0))) {
                List<String> answer = new ArrayList<>();
                while (rows.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        row.add(rows.getString(i));
                    }
                    answer.add(row.toString());
                }
                return Optional.of(answer.stream().sorted().toList());
            } catch (SQLException e) {
                // The table or a column is unknown.
                if (!e.getSQLState().startsWith("42S")) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    private static void awaitRounds(Cli cli, int count) {
        Cli.patiently()
                .until(() -> cli.jsonLines("show", "rounds").equals(List.of(Map.of("n", count)))
                        && !cli.call("status", "--format", "json").out().contains("repairing"));
    }

    private void check(Cli cli, Script script, String notices) {
        String where = script.name() + ", " + cli.folder().getFileName();
        assertThat(cli.status(script.view())).as(where).containsEntry("state", "running");
        List<Revision> revisions = cli.revisions(script.view());
        assertThat(revisions.stream()
                        .map(revision -> revision.commit().get("identity"))
                        .distinct())
                .as(where)
                .hasSize(1);
        List<Map<String, Object>> rows = new ArrayList<>();
        List<String> shown = List.of();
        long place = 0;
        for (Revision revision : revisions) {
            revision.applyTo(rows);
            shown = rows.stream()
                    .map(row -> row.values().stream().map(String::valueOf).collect(joining("|")))
                    .sorted()
                    .toList();
            NavigableMap<Long, Optional<List<String>>> candidates =
                    script.answers().tailMap(place, true);
            if (revision.commit().get("transaction") instanceof String gtid) {
                long step = script.answers().floorKey(numberOf(gtid));
                candidates = step < place ? new TreeMap<>() : candidates.subMap(step, true, step, true);
            }
            Optional<List<String>> answer = Optional.of(shown);
            assertThat(candidates).as("%s, at %s", where, revision.commit()).containsValue(answer);
            place = candidates.entrySet().stream()
                    .filter(entry -> entry.getValue().equals(answer))
                    .findFirst()
                    .orElseThrow()
                    .getKey();
        }
        assertThat(script.answers().lastEntry().getValue()).as(where).hasValue(shown);
        script.copies()
                .ifPresent(copies -> assertThat(notices.lines()
                                .filter(line ->
                                        line.matches(".*Taking a snapshot of \\w+\\." + script.name() + "(_\\d)?\\."))
                                .count())
                        .as("copies of %s", where)
                        .isEqualTo(copies));
    }
}
