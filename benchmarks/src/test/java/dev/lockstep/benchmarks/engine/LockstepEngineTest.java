package dev.lockstep.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.workload.Accounts;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives a shell script that answers as the command line does, on an input of three transactions. */
class LockstepEngineTest {
    @TempDir
    Path folder;

    @Test
    void measuresTheRunAndThenFetchesTheView() throws IOException {
        Run run = runAgainst("echo \"$@\"", "{\"view\":\"totals\",\"state\":\"running\",\"revision\":3}");

        assertThat(folder.resolve("run.out"))
                .hasContent("run %1$s/flow.sql --source %1$s/changes.jsonl --until-idle --store %1$s/store"
                        .formatted(folder));
        assertThat(folder.resolve("flow.sql"))
                .content()
                .startsWith("CREATE TABLE branch (\n  id bigint NOT NULL,\n  PRIMARY KEY (id)\n);")
                .endsWith("CREATE MATERIALIZED VIEW totals AS\n" + Accounts.TOTALS.sql() + ";\n");
        assertThat(run.result()).hasContent("show totals --format json --store " + folder + "/store");
    }

    @Test
    void refusesFewerRevisionsThanTransactions() {
        assertThatIOException()
                .isThrownBy(() -> runAgainst("true", "{\"view\":\"totals\",\"state\":\"running\",\"revision\":1}"))
                .withMessageContaining("totals to revision 3");
    }

    @Test
    void refusesAStatusWithoutTheView() {
        assertThatIOException()
                .isThrownBy(() -> runAgainst("true", "{\"view\":\"other\",\"state\":\"running\",\"revision\":3}"))
                .withMessageContaining("no view totals");
    }

    @Test
    void quotesTheLogOfAFailedRun() {
        assertThatIOException()
                .isThrownBy(() -> runAgainst("echo 'bad event on line 7' >&2; exit 3", ""))
                .withMessageContainingAll("status 3", "bad event on line 7");
    }

    private Run runAgainst(String onRun, String status) throws IOException {
        Path script = Files.writeString(folder.resolve("lockstep"), """
                #!/bin/sh
                case $1 in
                  run) %s ;;
                  status) echo '%s' ;;
                  show) echo "$@" ;;
                esac
                """.formatted(onRun, status));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        Meter meter = (command, runFolder) -> {
            ChildProcess.run(command, runFolder, "run");
            return new Usage(1, 1, 1);
        };
        Input input = new Input(new InputFiles(folder, Accounts.TOTALS.tables()), 9, 4);
        return new LockstepEngine(script.toString(), meter).run(Accounts.TOTALS, input, folder);
    }
}
