package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lines as Debezium writes them, cut down to the fields that a story needs. Apostrophes stand for quotes. */
public final class Events {
    public static final Relation ITEMS = MemoryStore.table(
            RelationName.of("items"), 1, new Column("id", Type.INTEGER, false), MemoryStore.column("name", Type.TEXT));

    public static final Relation KEYLESS_ITEMS =
            new Relation(ITEMS.name(), new Schema(ITEMS.schema().columns(), Optional.empty()));
    public static final Relation PARTS = new Relation(RelationName.of("parts"), ITEMS.schema());

    private Events() {}

    /** The same event, of public.parts. */
    public static String ofParts(String event) {
        return event.replace("items", "parts");
    }

    /** An event with an embedded schema, in which id and name have these Kafka Connect types. */
    public static String typed(String idType, String nameType, String event) {
        return json("{'schema':{'fields':[{'field':'after','fields':[{'type':'" + idType + "','field':'id'},{'type':'"
                + nameType + "','field':'name'}]}]},'payload':" + event + "}");
    }

    public static String json(String text) {
        return text.replace('\'', '"');
    }

    public static String item(int id, String name) {
        return "{'id':" + id + ",'name':'" + name + "'}";
    }

    /** An event of public.items, with more fields for its source block, each after a comma. */
    public static String event(String op, String before, String after, String source) {
        return json("{'before':" + before + ",'after':" + after + ",'source':{'schema':'public','table':'items'"
                + source + "},'transaction':null,'op':'" + op + "'}");
    }

    public static String snapshotRow(int id, String mark) {
        return event("r", "null", item(id, "s"), ",'txId':1,'snapshot':'" + mark + "'");
    }

    public static String insert(int txId, int id) {
        return event("c", "null", item(id, "a"), ",'txId':" + txId);
    }

    public static String markedInsert(int txId, int id) {
        return insert(txId, id)
                .replace(json("'transaction':null"), json("'transaction':{'id':'" + txId + ":" + (500 + id) + "'}"));
    }

    public static String begin(int txId) {
        return json("{'status':'BEGIN','id':'" + txId + ":500','event_count':null}");
    }

    public static String end(int txId, int events) {
        return json("{'status':'END','id':'" + txId + ":900','event_count':" + events + "}");
    }

    public static String lines(String... lines) {
        return Stream.of(lines).map(line -> line + "\n").collect(Collectors.joining());
    }
}
