package dev.lockstep.mysql.source.internal.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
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
    void aPositionKeepsItsHostAndItsGtids() {
        String uuid = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        String text =
                "mysql:" + uuid + ":7:1520:log.000004;host=5f0c21aa;gtids=" + uuid + ":1-5:7," + uuid + ":ops:1-2";

        BinlogPosition position = BinlogPosition.parse(text);

        assertThat(position.file()).isEqualTo("log.000004");
        assertThat(position.host()).isEqualTo("5f0c21aa");
        assertThat(position.gtids()).hasValue(ExecutedGtids.parse(uuid + ":1-5:7:ops:1-2"));
        assertThat(position.text()).isEqualTo(text);
    }

    @Test
    void aHistoryGivesTheDefinitionAtAPosition() {
        String create = "CREATE TABLE `t` (`id` int NOT NULL, `a` int, PRIMARY KEY (`id`))";
        String rename = "ALTER TABLE t CHANGE id uid bigint, ADD b int FIRST";
        String drop = "ALTER TABLE t DROP a";
        TypedTable table = TypedTable.of(
                        0, MySqlTable.read(TokenCursor.of(create), "shop").relation())
                .withOrigin("0 %d %s\n100 %d %s\n200 %d %s\nunlogged 0-1-5"
                        .formatted(create.length(), create, rename.length(), rename, drop.length(), drop));

        MySqlOrigin origin = MySqlOrigin.ofHistory(table, new BinlogPosition("1", 0, 150, "log.000000"));

        assertThat(origin.definition().names()).containsExactly("b", "uid", "a");
        assertThat(origin.definition().key()).containsExactly("uid");
        assertThat(origin.renames().survivors(List.of("id", "a"), origin.definition()))
                .isEqualTo(Map.of("uid", "id", "a", "a"));
        assertThat(origin.replicationMark()).isEqualTo("unlogged 0-1-5");
        assertThat(MySqlOrigin.of(table.withOrigin(origin.text()))).isEqualTo(origin);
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
