package dev.lockstep.kafka.consumer.internal.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.Position;
import dev.lockstep.format.Repair;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.output.SchemaJson;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** The value of a manifest record. A reader ignores members that it does not know, and refuses a later format. */
public final class ManifestJson {
    private static final int FORMAT = 1;

    private ManifestJson() {}

    public static byte[] encode(String view, TopicManifest manifest) {
        return JsonTree.write(json -> {
            json.writeNumberField("format", FORMAT);
            json.writeStringField("store", manifest.store().toString());
            json.writeStringField("view", view);
            json.writeStringField("state", lowerCase(manifest.state()));
            if (manifest.revision() != null) {
                write(json, manifest.revision());
                json.writeStringField("follows", manifest.follows());
            }
            write(json, "start", manifest.start());
            write(json, "end", manifest.end());
            if (manifest.layout() != null) {
                write(json, manifest.layout());
            }
            if (manifest.previous() != null) {
                write(json, manifest.previous());
            }
            if (manifest.failure() != null) {
                write(json, manifest.failure());
            }
        });
    }

    public static TopicManifest decode(byte[] value) {
        JsonTree json = JsonTree.parse(value);
        if (json.number("format") > FORMAT) {
            throw ErrorCode.DELTA_TOPIC_REFUSED.error(
                    "a later release wrote a manifest of format " + json.number("format"));
        }
        return new TopicManifest(
                UUID.fromString(json.text("store")),
                constant(TopicManifest.State.class, json.text("state")),
                json.has("encoding") ? layout(json) : null,
                offsets(json, "start"),
                offsets(json, "end"),
                json.has("revision") ? revision(json) : null,
                json.textOrNull("follows"),
                json.has("previous") ? previous(json.object("previous")) : null,
                json.has("error") ? failure(json.object("error")) : null);
    }

    private static void write(JsonGenerator json, StoredManifest revision) throws IOException {
        Commit commit = revision.commit();
        json.writeStringField("identity", revision.view().toString());
        json.writeNumberField("revision", revision.revision());
        json.writeNumberField("version", commit.version());
        json.writeStringField("source", commit.source());
        json.writeStringField("transaction", commit.transaction());
        json.writeStringField("time", commit.time().toString());
        if (!commit.now().equals(commit.time())) {
            json.writeStringField("now", commit.now().toString());
        }
        json.writeObjectFieldStart("sources");
        for (Map.Entry<String, String> source : commit.positions().entrySet()) {
            json.writeStringField(source.getKey(), source.getValue());
        }
        json.writeEndObject();
        json.writeNumberField("changes", revision.changes());
        json.writeNumberField("last_changed", revision.totals().lastChanged());
        json.writeNumberField("rows", revision.totals().rows());
        json.writeStringField("digest", revision.totals().digest().toString());
        json.writeStringField("chain", revision.totals().chain().toString());
        if (revision.repair().isPresent()) {
            json.writeFieldName("repair");
            JsonLines.writeRepair(json, revision.repair().get());
        }
    }

    private static StoredManifest revision(JsonTree json) {
        JsonTree sources = json.object("sources");
        Map<String, String> positions = new TreeMap<>();
        sources.names().forEach(name -> positions.put(name, sources.text(name)));
        Commit commit = new Commit(
                json.number("version"),
                json.text("source"),
                json.textOrNull("transaction"),
                Instant.parse(json.text("time")),
                Instant.parse(json.text(json.names().contains("now") ? "now" : "time")),
                Collections.unmodifiableMap(positions));
        Totals totals = new Totals(
                json.number("last_changed"),
                json.number("rows"),
                digest(json.text("digest")),
                digest(json.text("chain")));
        return new StoredManifest(
                UUID.fromString(json.text("identity")),
                json.number("revision"),
                commit,
                json.number("changes"),
                totals,
                json.has("repair") ? Optional.of(repair(json.object("repair"))) : Optional.empty());
    }

    private static Repair repair(JsonTree json) {
        return new Repair(json.text("cause"), json.number("first_version"), json.number("last_version"));
    }

    public static Digest digest(String digits) {
        return Digest.read(new ByteSource(HexFormat.of().parseHex(digits)));
    }

    private static void write(JsonGenerator json, ChangeTopicLayout layout) throws IOException {
        write(json, "base", layout.base());
        if (!layout.origin().equals(layout.base())) {
            write(json, "origin", layout.origin());
        }
        json.writeStringField("encoding", layout.encoding().label());
        SchemaJson.write(json, layout.schema());
    }

    private static ChangeTopicLayout layout(JsonTree json) {
        return new ChangeTopicLayout(
                constant(RecordFormat.class, json.text("encoding")),
                schema(json),
                offsets(json, "base"),
                offsets(json, json.has("origin") ? "origin" : "base"));
    }

    private static void write(JsonGenerator json, TopicManifest.Previous previous) throws IOException {
        json.writeObjectFieldStart("previous");
        json.writeStringField("identity", previous.position().identity().toString());
        json.writeNumberField("revision", previous.position().revision());
        json.writeStringField("chain", previous.position().chain());
        write(json, "end", previous.end());
        SchemaJson.write(json, previous.schema());
        json.writeEndObject();
    }

    private static TopicManifest.Previous previous(JsonTree json) {
        Position position =
                new Position(UUID.fromString(json.text("identity")), json.number("revision"), json.text("chain"), "");
        return new TopicManifest.Previous(position, schema(json), offsets(json, "end"));
    }

    private static Schema schema(JsonTree json) {
        List<Column> columns = json.list("columns", JsonTree.class).stream()
                .map(column ->
                        new Column(column.text("name"), type(column), Boolean.parseBoolean(column.text("nullable"))))
                .toList();
        Optional<List<Integer>> key = json.has("key")
                ? Optional.of(json.list("key", String.class).stream()
                        .map(Integer::valueOf)
                        .toList())
                : Optional.empty();
        return new Schema(columns, key);
    }

    private static Type type(JsonTree column) {
        if (column.has("element")) {
            return Type.arrayOf(type(column.object("element")));
        }
        boolean isLimited = column.has("precision");
        return new Type(
                constant(Kind.class, column.text("kind")),
                column.text("type"),
                isLimited ? (int) column.number("precision") : Type.UNLIMITED,
                isLimited ? (int) column.number("scale") : 0,
                column.has("labels") ? column.list("labels", String.class) : List.of(),
                null);
    }

    private static void write(JsonGenerator json, LockstepException failure) throws IOException {
        json.writeObjectFieldStart("error");
        json.writeStringField("code", failure.code().name());
        json.writeStringField("message", failure.plainMessage());
        json.writeObjectFieldStart("facts");
        for (Map.Entry<Fact, String> fact : failure.facts().entrySet()) {
            json.writeStringField(fact.getKey().label(), fact.getValue());
        }
        json.writeEndObject();
        json.writeEndObject();
    }

    /** The publisher may be of a later release, with codes and facts that this one lacks. */
    private static LockstepException failure(JsonTree json) {
        String code = json.text("code");
        LockstepException failure = Stream.of(ErrorCode.values())
                .filter(known -> known.name().equals(code))
                .findAny()
                .map(known -> known.error(json.text("message")))
                .orElseGet(() -> ErrorCode.VIEW_FAILED.error(code + ": " + json.text("message")));
        Stream.of(Fact.values())
                .forEach(fact -> failure.with(fact, json.object("facts").textOrNull(fact.label())));
        return failure;
    }

    private static void write(JsonGenerator json, String name, List<? extends Number> numbers) throws IOException {
        json.writeArrayFieldStart(name);
        for (Number number : numbers) {
            json.writeNumber(number.longValue());
        }
        json.writeEndArray();
    }

    private static List<Long> offsets(JsonTree json, String name) {
        return json.list(name, String.class).stream().map(Long::valueOf).toList();
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String name) {
        return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
    }
}
