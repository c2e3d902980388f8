package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.IntervalFields;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CatalogTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void namesResolveAlongTheSearchPath() {
        rig.execute("""
                CREATE SCHEMA "Shop";
                CREATE TABLE "Shop".orders (id int);
                CREATE TABLE public.orders (id int);
                CREATE TABLE public."Items" (id int);
                CREATE SEQUENCE counter;
                ALTER DATABASE %s SET search_path = "Shop", public""".formatted(rig.database.name()));
        Catalog catalog = rig.source().catalog().orElseThrow();

        assertThat(rig.table("orders").name()).isEqualTo(new RelationName("Shop", "orders"));
        assertThat(rig.table("Items").name()).isEqualTo(new RelationName("public", "Items"));
        assertThat(catalog.find(new RelationName("public", "orders"))
                        .orElseThrow()
                        .name()
                        .schema())
                .isEqualTo("public");
        assertThat(catalog.find(RelationName.of("items"))).isEmpty();
        assertThat(catalog.find(RelationName.of("counter"))).isEmpty();
        assertThat(catalog.find(new RelationName("nowhere", "orders"))).isEmpty();
    }

    @Test
    void columnsKeepTheirModifiersAndNullability() {
        rig.execute("""
                CREATE DOMAIN price AS numeric(8,2);
                CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                CREATE TABLE t (a bigserial, gone int, b numeric(12,2) NOT NULL, c varchar(7), d varchar,
                                e timestamptz(3), f char(5), g int[], h price, i text COLLATE loose);
                ALTER TABLE t DROP gone""");

        assertThat(rig.table("t").schema().columns())
                .containsExactly(
                        new Column("a", Type.BIGINT, false),
                        new Column("b", Type.numeric(12, 2), false),
                        new Column("c", Type.varchar(7), true),
                        new Column("d", Type.TEXT, true),
                        new Column("e", Type.timestamp(Kind.TIMESTAMPTZ, 3), true),
                        new Column("f", Type.character(5), true),
                        new Column("g", Type.arrayOf(Type.INTEGER), true),
                        new Column("h", Type.numeric(8, 2), true),
                        new Column("i", Type.other("text COLLATE loose"), true));
    }

    @Test
    void arraysEnumsAndIntervalsAreSeenThroughDomains() {
        rig.execute("""
                CREATE SCHEMA shop;
                CREATE TYPE shop.size AS ENUM ('s', 'l');
                ALTER TYPE shop.size ADD VALUE 'm' AFTER 's';
                CREATE DOMAIN price AS numeric(8,2);
                CREATE DOMAIN prices AS price[];
                CREATE TABLE t (a shop.size[], b prices, c prices[], d point[], e int2vector, f varchar(3)[],
                                g interval day to second(2), h interval year, i interval(1), j time(0))""");

        assertThat(rig.table("t").schema().types())
                .containsExactly(
                        Type.arrayOf(Type.enumOf("shop.size", List.of("s", "m", "l"))),
                        Type.arrayOf(Type.numeric(8, 2)),
                        Type.other("prices[]"),
                        Type.other("point[]"),
                        Type.other("int2vector"),
                        Type.arrayOf(Type.varchar(3)),
                        Type.interval(IntervalFields.DAY_TO_SECOND, 2),
                        Type.interval(IntervalFields.YEAR, Type.UNLIMITED),
                        Type.interval(IntervalFields.ALL, 1),
                        Type.timestamp(Kind.TIME, 0));
    }

    @Test
    void theKeyIsWhatIdentifiesARowInTheStream() {
        rig.execute("""
                CREATE TABLE composite (a int, b int, c int, PRIMARY KEY (c, a) INCLUDE (b));
                CREATE TABLE indexed (a int PRIMARY KEY, b int NOT NULL UNIQUE);
                ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_b_key;
                CREATE TABLE deferred (a int PRIMARY KEY DEFERRABLE);
                CREATE TABLE computed (a int, b int GENERATED ALWAYS AS (a + 1) STORED PRIMARY KEY);
                CREATE TABLE keyless (a int UNIQUE)""");

        assertThat(rig.table("composite").schema().key()).contains(List.of(2, 0));
        assertThat(rig.table("indexed").schema().key()).contains(List.of(1));
        assertThat(List.of("deferred", "computed", "keyless"))
                .allMatch(name -> rig.table(name).schema().key().isEmpty());
    }
}
