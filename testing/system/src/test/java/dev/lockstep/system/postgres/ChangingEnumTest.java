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

/** What views make of an enum that gains a label, and of an array that they cannot hold, on a live PostgreSQL. */
class ChangingEnumTest {
    private final Bank bank = new Bank(1);

    @AfterEach
    void end() {
        bank.close();
    }

    @Test
    void aViewGoesOnUntilARowHasTheNewLabelAndARebuildLearnsIt(@TempDir Path folder) throws IOException {
        bank.database().execute("""
                CREATE TYPE size AS ENUM ('s', 'l');
                CREATE TABLE shirts (id int PRIMARY KEY, size size);
                INSERT INTO shirts VALUES (1, 's'), (2, 'l')""");
        Cli cli = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW roomy AS SELECT id, size FROM shirts WHERE size > 's';
                CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM shirts;""");
        cli.catchUp(bank.url());

        bank.database().execute("ALTER TYPE size ADD VALUE 'm' AFTER 's'");
        bank.database().execute("INSERT INTO shirts VALUES (3, 'l')");
        cli.catchUp(bank.url());
        assertThat(cli.jsonLines("show", "roomy")).hasSize(2);

        bank.database().execute("INSERT INTO shirts VALUES (4, 'm')");
        cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle").failedWith(ErrorCode.SCHEMA_CHANGED);
        assertThat(cli.jsonLines("show", "total")).containsExactly(Map.of("count", 4));

        cli.call("rebuild", "roomy", "--source", bank.url()).succeeded();
        assertThat(cli.jsonLines("show", "roomy")).map(row -> row.get("size")).containsExactly("l", "l", "m");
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
