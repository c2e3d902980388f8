package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FlowTest {
    @Test
    void aViewKeepsItsStatementAndCanBeReadBackFromIt() {
        Flow flow = Flow.parse(
                "-- totals\ncreate materialized view \"Totals\" (n) AS\n  SELECT count(*) FROM orders -- all\n;",
                "flow.sql");
        ViewStatement view = flow.views().get(0);

        assertThat(view.name()).isEqualTo("Totals");
        assertThat(view.sql()).isEqualTo("create materialized view \"Totals\" (n) AS\n  SELECT count(*) FROM orders");
        ViewStatement again = Flow.parse(view.sql(), "store").views().get(0);
        assertThat(again.sameAs(view)).isTrue();
        assertThat(again.plan(Scripts.CATALOG)).isEqualTo(view.plan(Scripts.CATALOG));
        assertThat(again.plan(Scripts.CATALOG).schema().names()).containsExactly("n");
    }

    @Test
    void onlyLayoutCommentsAndCaseLeaveAViewTheSame() {
        ViewStatement view = Scripts.view("SELECT id, 'a b' AS \"X\" FROM orders");

        assertThat(view.sameAs(Scripts.view("select ID,'a b' as \"X\" /* why */\r\nfrom orders WITH DATA")))
                .isTrue();
        assertThat(view.sameAs(Scripts.view("SELECT id, 'A b' AS \"X\" FROM orders")))
                .isFalse();
        assertThat(view.sameAs(Scripts.view("SELECT id, 'a  b' AS \"X\" FROM orders")))
                .isFalse();
        assertThat(view.sameAs(Scripts.view("SELECT id, 'a b' AS \"x\" FROM orders")))
                .isFalse();
        assertThat(view.sameAs(Scripts.view("SELECT 'id', 'a b' AS \"X\" FROM orders")))
                .isFalse();
        assertThat(view.sameAs(Scripts.view("SELECT id, 'a b' AS \"X\" FROM orders o")))
                .isFalse();
    }

    @Test
    void aByteOrderMarkAndCarriageReturnsDoNotShiftPlaces() {
        Flow flow = Flow.parse(
                "\uFEFFCREATE MATERIALIZED VIEW v AS\r\nSELECT id,\r\n  nothing FROM orders;\r\n", "flow.sql");

        LockstepException refusal = catchThrowableOfType(
                LockstepException.class, () -> flow.views().get(0).plan(Scripts.CATALOG));

        assertThat(refusal.facts())
                .isEqualTo(Map.of(
                        Fact.FILE,
                        "flow.sql",
                        Fact.LINE,
                        "3",
                        Fact.POSITION,
                        "3",
                        Fact.EXCERPT,
                        "  nothing FROM orders;\n  ^",
                        Fact.VIEW,
                        "v",
                        Fact.COLUMN,
                        "nothing"));
    }

    @Test
    void tablesKeepTheirDeclaredNamesAndTheNamesOfOtherTypes() {
        Flow flow = Flow.parse("""
                \\restrict token
                SELECT pg_catalog.set_config('search_path', '', false);
                CREATE TABLE Shop."Orders" (code bit(5), places point[], mood shop.mood);
                CREATE TABLE plain ();
                ALTER TABLE undeclared REPLICA IDENTITY FULL;
                """, "flow.sql");

        assertThat(flow.tables())
                .extracting(Relation::name)
                .containsExactly(new RelationName("shop", "Orders"), RelationName.of("plain"));
        assertThat(flow.tables().get(0).schema().types())
                .containsExactly(Type.other("bit(5)"), Type.other("point[]"), Type.other("shop.mood"));
    }
}
