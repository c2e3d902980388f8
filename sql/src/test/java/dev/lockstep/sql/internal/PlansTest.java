package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class PlansTest {
    @TestFactory
    Stream<DynamicTest> plans() {
        return Scripts.paragraphs("plans.txt").map(script -> {
            List<String> lines = script.lines().toList();
            return dynamicTest(lines.get(0), () -> {
                Stream<String> operators =
                        Scripts.plan(lines.get(0)).explain().lines().skip(2).filter(line -> !line.contains("| keeps"));
                assertThat(operators.collect(Collectors.joining("\n")))
                        .isEqualTo(String.join("\n", lines.subList(1, lines.size())));
            });
        });
    }

    @Test
    void planningTwiceGivesEqualPlans() {
        Stream.generate(new RandomQueries(2)::next)
                .limit(50)
                .forEach(query -> assertThat(Scripts.plan(query)).isEqualTo(Scripts.plan(query)));
    }

    @Test
    void theKeyOfAViewCarriesIntoTheViewThatReadsIt() {
        Schema regions = Scripts.plan("SELECT region, count(*) AS n FROM customers GROUP BY region")
                .schema();
        Catalog catalog = Scripts.catalogOf(List.of(new Relation(RelationName.of("regions"), regions)));

        assertThat(Scripts.view("SELECT n, region FROM regions")
                        .plan(catalog)
                        .schema()
                        .key())
                .contains(List.of(1));
        // The null region matches nothing, and so comes once from each side.
        assertThat(Scripts.view("SELECT a.region, b.region AS other FROM regions a FULL JOIN regions b USING (region)")
                        .plan(catalog)
                        .schema()
                        .key())
                .isEmpty();
    }

    @Test
    void aColumnIsNullableUnlessItCannotBeNull() {
        Schema schema = Scripts.plan("""
                SELECT c.id, c.region, o.status, count(o.id), min(c.name), coalesce(sum(total), 0), max(o.id)
                FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE region <> '' GROUP BY 1, 2, 3""").schema();

        assertThat(schema.columns())
                .filteredOn(Column::nullable)
                .extracting(Column::name)
                .containsExactly("status", "max");
    }
}
