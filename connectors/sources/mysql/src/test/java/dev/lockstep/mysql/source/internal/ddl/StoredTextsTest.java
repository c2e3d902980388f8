package dev.lockstep.mysql.source.internal.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import org.junit.jupiter.api.Test;

/** Stores keep these texts for good, so every release must read them. */
class StoredTextsTest {
    @Test
    void aPositionNamesItsServerFileAndOffset() {
        String text = "mysql:3e11fa47-71ca-11e1-9e33-c80aa9429562:1798166204:1520:log:s.000004";
        BinlogPosition position =
                new BinlogPosition("3e11fa47-71ca-11e1-9e33-c80aa9429562", 1_798_166_204, 1520, "log:s.000004");

        assertThat(BinlogPosition.parse(text)).isEqualTo(position);
        assertThat(position.text()).isEqualTo(text);
        assertThat(position.ordinal()).isEqualTo(274_877_908_464L);
    }

    @Test
    void aHistoryHoldsStatementsOfAnyText() {
        String text = "0 26 CREATE TABLE `t` (\n1 2 é )\n274877908464 23 ALTER TABLE t ADD b int\n";

        assertThat(DefinitionHistory.parse(text).steps())
                .containsExactly(
                        new DefinitionHistory.Step(0, "CREATE TABLE `t` (\n1 2 é )"),
                        new DefinitionHistory.Step(274_877_908_464L, "ALTER TABLE t ADD b int"));
    }
}
