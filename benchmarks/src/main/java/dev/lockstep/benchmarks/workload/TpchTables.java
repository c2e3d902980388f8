package dev.lockstep.benchmarks.workload;

import dev.lockstep.benchmarks.workload.Table.Column;
import dev.lockstep.benchmarks.workload.Table.Edit;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchColumnType;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.StreamSupport;

/** TPC-H's tables with all their columns. An update changes a column that each of the three headline queries reads. */
final class TpchTables {
    private static final List<String> SHIP_MODES = List.of("AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK");

    static final Table CUSTOMER = table(TpchTable.CUSTOMER, List.of("c_custkey"), Optional.empty());
    static final Table ORDERS = table(TpchTable.ORDERS, List.of("o_orderkey"), Optional.of(TpchTables::editOrder));
    static final Table LINEITEM =
            table(TpchTable.LINE_ITEM, List.of("l_orderkey", "l_linenumber"), Optional.of(TpchTables::editLineItem));

    private static final Table PARTSUPP =
            table(TpchTable.PART_SUPPLIER, List.of("ps_partkey", "ps_suppkey"), Optional.of(TpchTables::editStock));

    /** Each comes after those to which it refers. */
    static final List<Table> ALL = List.of(
            table(TpchTable.REGION, List.of("r_regionkey"), Optional.empty()),
            table(TpchTable.NATION, List.of("n_nationkey"), Optional.empty()),
            table(TpchTable.SUPPLIER, List.of("s_suppkey"), Optional.empty()),
            CUSTOMER,
            table(TpchTable.PART, List.of("p_partkey"), Optional.empty()),
            PARTSUPP,
            ORDERS,
            LINEITEM);

    private TpchTables() {}

    private static void editStock(Map<String, Object> row, Random random) {
        row.put("ps_availqty", 1 + random.nextInt(9999));
        row.put("ps_supplycost", hundredths(100 + random.nextInt(99_900)));
    }

    private static void editOrder(Map<String, Object> row, Random random) {
        row.computeIfPresent("o_orderdate", (column, date) -> postpone((LocalDate) date, random));
    }

    private static void editLineItem(Map<String, Object> row, Random random) {
        row.put("l_quantity", hundredths(100L * (1 + random.nextInt(50))));
        row.put("l_discount", hundredths(random.nextInt(11)));
        row.put("l_shipmode", SHIP_MODES.get(random.nextInt(SHIP_MODES.size())));
        row.computeIfPresent("l_shipdate", (column, date) -> postpone((LocalDate) date, random));
    }

    private static LocalDate postpone(LocalDate date, Random random) {
        return date.plusDays(1L + random.nextInt(30));
    }

    private static <E extends TpchEntity> Table table(TpchTable<E> table, List<String> key, Optional<Edit> edit) {
        return new Table(
                table.getTableName(),
                table.getColumns().stream()
                        .map(column -> new Column(column.getColumnName(), sqlType(column.getType())))
                        .toList(),
                key,
                scaleFactor -> StreamSupport.stream(
                                table.createGenerator(scaleFactor, 1, 1).spliterator(), false)
                        .map(entity -> row(table, entity)),
                edit);
    }

    private static String sqlType(TpchColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "integer";
            case DATE -> "date";
            case DOUBLE -> "numeric(12,2)";
            case VARCHAR -> "varchar(" + type.getPrecision().orElseThrow() + ")";
        };
    }

    private static <E extends TpchEntity> Map<String, Object> row(TpchTable<E> table, E entity) {
        Map<String, Object> row = new LinkedHashMap<>();
        table.getColumns().forEach(column -> row.put(column.getColumnName(), value(column, entity)));
        return row;
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(entity);
            case INTEGER -> column.getInteger(entity);
            case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
            // The generator counts in hundredths and divides on the way out, so rounding recovers the exact value.
            case DOUBLE -> hundredths(Math.round(column.getDouble(entity) * 100));
            case VARCHAR -> column.getString(entity);
        };
    }

    private static BigDecimal hundredths(long count) {
        return BigDecimal.valueOf(count, 2);
    }
}
