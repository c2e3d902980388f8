package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What views make of an array that they cannot hold, on a live PostgreSQL. */
class UndecodableValueTest {
    private final Bank bank = new Bank(1);

    @AfterEach
    void end() {
        bank.close();
    }

    @Test
    void anArrayOfTwoDimensionsFailsOnlyTheViewsThatReadIt(@TempDir Path folder) throws IOException {
        bank.database().execute("CREATE TABLE grids (cells int[]); ALTER TABLE grids REPLICA IDENTITY FULL");
        Cli cli = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW shown AS SELECT cells FROM grids;
                CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM grids;""");
        cli.catchUp(bank.url());

        bank.database().execute("INSERT INTO grids VALUES ('{{1},{2}}'), ('[0:0]={1}'), ('{1}')");
        bank.database().execute("DELETE FROM grids WHERE array_ndims(cells) = 2");

        assertThat(cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle")
                        .failedWith(ErrorCode.VALUE_UNAVAILABLE)
                        .err())
                .contains("one dimension");
        assertThat(cli.jsonLines("show", "total")).containsExactly(Map.of("count", 2));
    }
}
