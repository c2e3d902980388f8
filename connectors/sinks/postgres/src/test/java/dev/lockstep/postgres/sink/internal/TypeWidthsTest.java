package dev.lockstep.postgres.sink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TypeWidthsTest {
    /** Each type has a value that no narrower type of its family holds. */
    private static final List<Map<String, String>> FAMILIES = List.of(
            Map.of(
                    "smallint", "-32768",
                    "integer", "-2147483648",
                    "bigint", "-9223372036854775808",
                    "numeric(9,0)", "NaN",
                    "numeric(10,0)", "NaN",
                    "numeric(19,0)", "NaN",
                    "numeric(12,2)", "9999999999.99",
                    "numeric(14,2)", "999999999999.99",
                    "numeric(30,4)", "0.0001",
                    "numeric", "0.000001"),
            Map.of("character varying(2)", "ab", "character varying(5)", "abcde", "text", "abcdefgh"),
            Map.of("character(2)", "a", "character(5)", "abcde", "bpchar", "abcdefgh"),
            Map.of("integer[]", "{1}", "bigint[]", "{5000000000}"),
            Map.of(
                    "timestamp(3) without time zone", "2024-01-01 00:00:00.123",
                    "timestamp without time zone", "2024-01-01 00:00:00.123456",
                    "timestamp(3) with time zone", "2024-01-01 00:00:00.123Z"));

    @Test
    void aTypeHoldsOnlyWhatPostgresqlPrintsTheSameInIt() {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        for (Map<String, String> family : FAMILIES) {
            family.forEach((narrow, value) -> family.keySet().stream()
                    .filter(wide -> TypeWidths.holds(wide, narrow))
                    .forEach(wide -> assertThat(database.column("SELECT '%s'::%s::%s".formatted(value, narrow, wide)))
                            .as("%s in %s", narrow, wide)
                            .isEqualTo(database.column("SELECT '%s'::%s".formatted(value, narrow)))));
        }
    }

    @Test
    void aWideningKeepsEachValueInPostgresql() {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        for (Map<String, String> family : FAMILIES) {
            family.forEach((narrow, value) -> family.keySet().stream()
                    .filter(wide -> TypeWidths.widens(wide, narrow) && !TypeWidths.holds(wide, narrow))
                    .forEach(wide -> assertThat(
                                    database.column("SELECT (old = old::%s)::text FROM CAST('%s' AS %s) AS old"
                                            .formatted(wide, value, narrow)))
                            .as("%s in %s", narrow, wide)
                            .containsExactly("true")));
        }
        assertThat(TypeWidths.widens("numeric(30,4)", "numeric(12,2)")).isTrue();
        assertThat(TypeWidths.widens("numeric(14,2)", "integer")).isTrue();
        assertThat(TypeWidths.widens("character(5)", "character(2)")).isTrue();
        assertThat(TypeWidths.widens("numeric(12,4)", "numeric(12,2)")).isFalse();
    }

    @Test
    void theUsualWideningsNeedNoNewLoad() {
        Map.of(
                        "smallint", "integer",
                        "integer", "numeric(10,0)",
                        "bigint", "numeric",
                        "numeric(12,2)", "numeric(14,2)",
                        "character varying(2)", "character varying(5)",
                        "character varying(5)[]", "text[]",
                        "time(3) without time zone", "time without time zone")
                .forEach((narrow, wide) -> {
                    assertThat(TypeWidths.holds(wide, narrow)).as(wide).isTrue();
                    assertThat(TypeWidths.holds(narrow, wide)).as(narrow).isFalse();
                });
    }
}
