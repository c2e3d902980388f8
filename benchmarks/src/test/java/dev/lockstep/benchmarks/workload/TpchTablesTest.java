package dev.lockstep.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.benchmarks.workload.Table.Column;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TpchTablesTest {
    @Test
    void theFirstLineItemIsThatOfTheStandard() {
        assertThat(firstRow(TpchTables.LINEITEM))
                .hasSize(16)
                .containsEntry("l_partkey", 155_190L)
                .containsEntry("l_quantity", new BigDecimal("17.00"))
                .containsEntry("l_extendedprice", new BigDecimal("21168.23"))
                .containsEntry("l_discount", new BigDecimal("0.04"))
                .containsEntry("l_shipdate", LocalDate.of(1996, 3, 13));
    }

    @Test
    void anEditChangesTheRowButNeitherItsKeyNorItsColumns() {
        for (Table table : List.of(TpchTables.ORDERS, TpchTables.LINEITEM)) {
            Map<String, Object> before = firstRow(table);
            Map<String, Object> after = new LinkedHashMap<>(before);

            table.edit().orElseThrow().apply(after, new Random(1));

            assertThat(after).isNotEqualTo(before);
            assertThat(after.keySet())
                    .containsExactlyElementsOf(
                            table.columns().stream().map(Column::name).toList());
            table.primaryKey().forEach(column -> assertThat(after).containsEntry(column, before.get(column)));
        }
    }

    private static Map<String, Object> firstRow(Table table) {
        return table.rows().apply(1).findFirst().orElseThrow();
    }
}
