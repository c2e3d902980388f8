package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a row holds can neither run in a spreadsheet, nor steer a terminal, nor fill the heap. */
class UntrustedDataTest {
    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("""
                CREATE TABLE t (id int PRIMARY KEY, note text);
                CREATE MATERIALIZED VIEW v AS SELECT id, -id AS "-id", note FROM t;
                """);
    }

    private Cli.Result take(String table, String... notes) {
        String events = IntStream.range(0, notes.length)
                .mapToObj(i -> """
                        {"op":"c","after":{"id":%d,"note":"%s"},"source":{"table":"%s"}}
                        """.formatted(i + 1, notes[i], table))
                .collect(Collectors.joining());
        return cli.callWithInput(events, "run", cli.flow(), "--source", "-").succeeded();
    }

    @Test
    void theGuardMarksFormulasAndLeavesNumbersAndOtherText() {
        take("t", "=1+1", " @SUM(A1)", "-2,3", "a;+b", "a-b=c");

        assertThat(cli.call("show", "v", "--format", "csv", "--guard-formulas")
                        .succeeded()
                        .out())
                .isEqualTo("""
                id,'-id,note
                1,-1,'=1+1
                2,-2,' @SUM(A1)
                3,-3,"'-2,3"
                4,-4,a;'+b
                5,-5,a-b=c
                """);
        assertThat(cli.call("show", "v", "--format", "csv").out()).contains("1,-1,=1+1\n");
        cli.call("show", "v", "--guard-formulas").failedWith(ErrorCode.BAD_ARGUMENT);
    }

    @Test
    void tablesEscapeControlCharacters() {
        take("t", "\\u001b[2J\\n\\u009b\\u202e");

        assertThat(cli.call("show", "v").out()).contains("\\x1b[2J\\n\\x9b\\u202e");
        assertThat(cli.call("deltas", "v", "--format", "table").out()).contains("\\x1b[2J\\n\\x9b\\u202e");
    }

    @Test
    void messagesEscapeThemToo() {
        assertThat(take("\\u001b[2J", "a").err()).contains("Events of \\x1b[2J are skipped");
    }

    @Test
    void anEndlessRecordIsRefusedWithinASmallHeap() throws Exception {
        Path events = cli.folder().resolve("events.jsonl.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(events))) {
            out.write("{\"op\":\"c\",\"after\":{\"note\":\"".getBytes(UTF_8));
            byte[] megabyte = "x".repeat(1 << 20).getBytes(UTF_8);
            for (int i = 0; i < 64; i++) {
                out.write(megabyte);
            }
        }
        Process run = cli.startWithHeap("48m", "run", "run", cli.flow(), "--source", events);

        assertThat(run.waitFor()).isEqualTo(3);
        assertThat(cli.folder().resolve("run.err")).content().contains("EVENT_TOO_LARGE", "line: 1");
    }
}
