package dev.lockstep.system.sinks;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value of MySQL's that a destination cannot hold costs only the view that has it. */
class SinkRefusalsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Cli cli;
    private Path events;
    private int position;

    @BeforeEach
    void declare(@TempDir Path folder) throws IOException {
        events = folder.resolve("events.jsonl");
        cli = new Cli(folder).withFlow("""
                CREATE TABLE notes (id int PRIMARY KEY, body text);
                CREATE MATERIALIZED VIEW bodies AS TABLE notes;
                CREATE MATERIALIZED VIEW total AS SELECT sum(length(body)) FROM notes;""");
    }

    private Cli.Result write(String operation, String body, Object... sink) throws IOException {
        Files.writeString(events, """
                {"op":"%s","after":{"id":1,"body":"%s"},"source":{"db":"shop","table":"notes","file":"bin.000001","pos":%d}}
                """.formatted(operation, body, ++position), CREATE, APPEND);
        return run(sink);
    }

    private Cli.Result run(Object... sink) {
        return cli.call(Stream.concat(
                        Stream.of("run", cli.flow(), "--source", events, "--until-idle", "--sink"), Stream.of(sink))
                .toArray());
    }

    @Test
    void aNulInPostgresql() throws IOException {
        ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
        String held = "SELECT body || ' ' || sum FROM lockstep.bodies, lockstep.total";
        write("r", "a", reports.url()).succeeded();

        assertThat(write("u", "a\\u0000b", reports.url())
                        .failedWith(ErrorCode.SINK_VIEW_FAILED)
                        .err())
                .contains("NUL", "view: bodies", "key: (1)", "column: body");
        assertThat(reports.column(held)).containsExactly("a 3");
        assertThat(reports.column("SELECT view FROM lockstep._lockstep_positions WHERE state = 'failed'"))
                .containsExactly("bodies");

        write("u", "mended", reports.url()).succeeded();
        assertThat(reports.column(held)).containsExactly("mended 6");
    }

    @Test
    void aCharacterThatTheDatabasesEncodingLacks() throws IOException {
        ScratchDatabase reports =
                ScratchPostgres.shared().createDatabase("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0");
        write("r", "€\\u0000", reports.url()).failedWith(ErrorCode.SINK_VIEW_FAILED);
        write("u", "€€€", reports.url()).failedWith(ErrorCode.SINK_VIEW_FAILED);
        assertThat(reports.column("TABLE lockstep.total")).containsExactly("3");
    }

    @Test
    void aChangeTooLargeForKafka() throws IOException {
        String url = "kafka://" + ScratchKafka.shared().bootstrap() + "/oversize";
        Path small = Files.writeString(cli.folder().resolve("small.properties"), "max.request.size=20000");
        write("r", "a", url).succeeded();
        write("u", "x".repeat(30_000), url, "--kafka-config", small).failedWith(ErrorCode.SINK_VIEW_FAILED);

        try (ViewReader total = KafkaViews.reader(url, "total", new Properties());
                ViewReader bodies = KafkaViews.reader(url, "bodies", new Properties());
                RelationalRevision sum = total.oldest(PATIENCE).orElseThrow();
                RelationalRevision old = bodies.newest(PATIENCE).orElseThrow()) {
            assertThat(total.next(sum.manifest().position(), PATIENCE)).isInstanceOf(Next.Delta.class);
            Position last = old.manifest().position();
            assertThat(((Next.Failed) bodies.next(last, PATIENCE)).cause().code())
                    .isEqualTo(ErrorCode.SINK_VIEW_FAILED);

            run(url).succeeded();
            Cli.patiently().until(() -> bodies.next(last, PATIENCE) instanceof Next.Delta);
        }
    }
}
