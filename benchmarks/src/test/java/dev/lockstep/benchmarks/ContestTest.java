package dev.lockstep.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Accounts;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.InputFiles;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContestTest {
    private static final String ROWS = """
            {"id":1,"mean":2.3333335000000000}
            {"id":20,"mean":2.50}
            """;

    @TempDir
    Path folder;

    @Test
    void scoresBothInputsOfEachEngine() throws IOException {
        Standings standings = holdAgainst(ROWS);

        assertThat(standings.resultRows()).isEqualTo(2);
        assertThat(standings.scores())
                .containsExactly(
                        new Score("ours", false, 100, new Usage(100, 1, 1), new Usage(4, 1, 1)),
                        new Score("peer", true, 100, new Usage(100, 1, 1), new Usage(4, 1, 1)));
    }

    @Test
    void orderSpellingAndTheScaleOfAnAverageDoNotMatter() throws IOException {
        Standings standings = holdAgainst("""
                {"mean":2.5,"id":2E+1}
                {"mean":2.333334,"id":1.00}
                """);

        assertThat(standings.resultRows()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"id\":1,\"mean\":2.333333}\n",
                "{\"id\":1.00000000000000000001,\"mean\":2.333334}\n",
                "{\"id\":\"1\",\"mean\":2.333334}\n",
                "{\"id\":1,\"mean\":null}\n",
                "{\"id\":1}\n",
                "{\"id\":1,\"mean\":2.333334}\n{\"id\":1,\"mean\":2.333334}\n"
            })
    void anyOtherDifferenceFails(String firstRow) {
        assertThatIOException()
                .isThrownBy(() -> holdAgainst(firstRow + "{\"id\":20,\"mean\":2.5}\n"))
                .withMessageContainingAll("disagree", "{id=1, mean=2.333334}");
    }

    private Standings holdAgainst(String peerRows) throws IOException {
        List<Engine> engines = List.of(new FixedAnswer("ours", false, ROWS), new FixedAnswer("peer", true, peerRows));
        InputFiles files = new InputFiles(folder, Accounts.TOTALS.tables());
        Inputs inputs = new Inputs(new Input(files, 100, 4), new Input(files, 4, 4));
        return new Contest(2, folder, new PrintWriter(Writer.nullWriter()))
                .hold(Accounts.TOTALS, Contest.Entrant.all(engines, inputs), Contest.Dropouts.ALLOWED);
    }

    /** Spends a CPU second an event. */
    private record FixedAnswer(String name, boolean isPeer, String rows) implements Engine {
        @Override
        public Run run(Query query, Input input, Path folder) throws IOException {
            assertThat(folder).isEmptyDirectory();
            return new Run(new Usage((double) input.events(), 1, 1), Files.writeString(folder.resolve("rows"), rows));
        }
    }
}
