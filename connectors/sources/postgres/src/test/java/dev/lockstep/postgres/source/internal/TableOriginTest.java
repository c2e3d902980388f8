package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.postgres.source.internal.catalog.CatalogStamp;
import dev.lockstep.postgres.source.internal.catalog.ColumnOrigin;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableOriginTest {
    private static final TypedTable TABLE =
            TypedTable.of(0, new Relation(RelationName.of("t"), new Schema(List.of(), Optional.empty())));

    @Test
    void theOlderFormatsStayReadable() {
        String text = "postgres1 4294967295 16402 16390 1:0:23:-1:740:0 3:-1:16400:-1:0:16405";
        TableOrigin origin = TableOrigin.of(TABLE.withOrigin(text));

        assertThat(List.of(origin.table(), origin.membership(), origin.nodeOf(origin.table())))
                .containsExactly(4294967295L, 16402L, 16390L);
        assertThat(origin.columns())
                .containsExactly(
                        new ColumnOrigin(1, 0, 23, -1, new CatalogStamp(740, 0), 0, 0, 0, List.of(), Map.of()),
                        new ColumnOrigin(3, -1, 16400, -1, new CatalogStamp(0, 0), 16405, 0, 0, List.of(), Map.of()));
        String longer = "postgres2 1 2 3 -6:0:26:-1:0:0 | 16390:741 16395:0 | shop";
        assertThat(TableOrigin.of(TABLE.withOrigin(longer)).partitions()).isEqualTo(Map.of(16390L, 741L, 16395L, 0L));
        assertThat(TableOrigin.of(TABLE.withOrigin(longer)).publication()).contains("shop");
        assertThat(TableOrigin.of(TABLE.withOrigin(origin.text()))).isEqualTo(origin);
        String third = "postgres3 1 2 3 -6:0:26:-1:0:0 | 16390:741 | shop | 738 16390:16401:0";
        assertThat(TableOrigin.of(TABLE.withOrigin(third)).files())
                .isEqualTo(Map.of(16390L, new DataFile.Place(16401, 0, 0)));
    }

    @Test
    void aFormerNameMayHoldAnyCharacter() {
        String fourth =
                "postgres4 1 2 3 1:0:23:-1:740:0:-91:0:0:a+%7C+b%3A:%C3%A9:a%3Db=741 | 7:741 |  | 738 7:8:0:9 | 740 -17 740 0 55 0 | 7:12";
        String fifth = fourth.replace("postgres4", "postgres5") + " | 0 |";
        assertThat(TableOrigin.of(TABLE.withOrigin(fourth)).text()).isEqualTo(fifth);

        String text = fifth.replace("| 0 |", "| 2 8:0 9:1480 | 2200:public 1:t:=a%2Fb:4= 740 1/-1:a+%7C:%3D:2=%C3%A9");
        TableOrigin origin = TableOrigin.of(TABLE.withOrigin(text));

        assertThat(origin.columns().get(0).formerNames()).containsExactly("a | b:", "é");
        assertThat(origin.columns().get(0).recentLabels()).isEqualTo(Map.of("a=b", 741L));
        assertThat(origin.text()).isEqualTo(text);
    }

    @Test
    void anyOtherIsRefused() {
        Rig.refusal(ErrorCode.STORE_FORMAT_NEWER, () -> TableOrigin.of(TABLE.withOrigin("postgres6 1 2 3")));
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> TableOrigin.of(TABLE));
    }
}
