package dev.lockstep.mysql.source.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.collation.CollationSamples;
import dev.lockstep.format.internal.row.CharacterWeights;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Learns a collation's weights from the server, and keeps them if they then compare some samples as the server does. */
public final class ServerCollations {
    /** A collation's weights are fixed for a version of the server, and take a moment to read. */
    private static final Map<List<String>, Collation> KNOWN = new ConcurrentHashMap<>();

    private static final Set<String> UNICODE = Set.of("utf8mb4", "utf8mb3", "utf8", "ucs2", "utf16");
    private static final int PLANE = 0x10000;
    private static final String BYTE_VALUES = IntStream.range(0, 256)
            .mapToObj(n -> "SELECT " + n + " AS n")
            .collect(Collectors.joining(" UNION ALL ", "(", ")"));

    private final MySqlSession session;
    private final String name;
    private final String charset;

    private ServerCollations(MySqlSession session, String name) {
        this.session = session;
        this.name = name;
        this.charset = name.replaceFirst("_.*", "");
    }

    /** Those of a definition's columns, by their names. Fails with SCHEMA_CHANGED if the server does not know one. */
    public static Map<String, Collation> ofColumns(MySqlSession session, MySqlTable table) {
        Map<TextEncoding, Collation> known = new HashMap<>();
        return table.columns().stream()
                .filter(column -> column.family().hasCharset() && column.isReadable())
                .collect(Collectors.toMap(
                        MySqlColumn::name,
                        column -> known.computeIfAbsent(
                                column.encoding(), encoding -> of(session, nameOf(session, encoding)))));
    }

    /** A statement can leave the collation to the character set, or call it by an alias. */
    private static String nameOf(MySqlSession session, TextEncoding encoding) {
        String collate = encoding.collation().isEmpty() ? "" : " COLLATE " + TokenCursor.quote(encoding.collation());
        try {
            return session.text(
                    "SELECT COLLATION(CONVERT('' USING " + TokenCursor.quote(encoding.charset()) + ")" + collate + ")");
        } catch (LockstepException e) {
            throw MySqlFailures.isAnswer(e) ? ErrorCode.SCHEMA_CHANGED.error(e.plainMessage(), e) : e;
        }
    }

    public static Collation of(MySqlSession session, String name) {
        return KNOWN.computeIfAbsent(
                List.of(session.text("SELECT version()"), name), unused -> new ServerCollations(session, name).learn());
    }

    private Collation learn() {
        boolean pads =
                session.text("SELECT " + collated("a") + " = " + collated("a ")).equals("1");
        Optional<CharacterWeights> weights = Optional.empty();
        if (name.endsWith("_bin") && UNICODE.contains(charset)) {
            weights = Optional.of(new CharacterWeights(pads, List.of(), Map.of()));
        } else if (UNICODE.contains(charset) || charset.equals("latin1") || charset.equals("ascii")) {
            List<byte @Nullable []> bySlot = characters();
            weights = Optional.of(
                            new CharacterWeights(pads, bySlot, pairs(new CharacterWeights(pads, bySlot, Map.of()))))
                    .filter(this::weighsEachCharacter);
        }
        String rules = weights.filter(this::comparesAlike)
                .map(CharacterWeights::encode)
                .orElse("");
        return new Collation(name, false, Collation.Provider.MYSQL, charset, charset, rules, "", Optional.empty());
    }

    /** The planes above the first are read only if the server tells their characters apart. */
    private List<byte @Nullable []> characters() {
        boolean hasUpperPlanes = !session.text("SELECT " + collated(Character.toString(0x1F600)) + " = "
                        + collated(Character.toString(0x20000)))
                .equals("1");
        byte[][] bySlot = new byte[(hasUpperPlanes ? CharacterWeights.slotOf(CharacterWeights.LAST) : PLANE) + 1][];
        for (int from = 0; from < (hasUpperPlanes ? CharacterWeights.LOWER_PLANES_END : PLANE); from += PLANE) {
            read(from, Math.min(from + PLANE, CharacterWeights.LOWER_PLANES_END), bySlot);
        }
        read(CharacterWeights.LAST, CharacterWeights.LAST + 1, bySlot);
        if (hasUpperPlanes) {
            read(CharacterWeights.TAGS_START, CharacterWeights.TAGS_END, bySlot);
        }
        return Arrays.asList(bySlot);
    }

    /** A character that the character set lacks turns into a question mark, and is left out. */
    private void read(int from, int to, byte[][] bySlot) {
        String converted = "CONVERT(CHAR(point USING utf32) USING " + charset + ")";
        session.scan(
                "SELECT point, WEIGHT_STRING(" + converted + " COLLATE " + name + ") FROM (SELECT " + from
                        + " + 256 * high.n + low.n AS point FROM "
                        + BYTE_VALUES + " high, " + BYTE_VALUES + " low WHERE 256 * high.n < " + (to - from)
                        + ") points WHERE point < " + to
                        + " AND point NOT BETWEEN 55296 AND 57343 AND (point = 63 OR HEX(CONVERT(" + converted
                        + " USING utf8mb4)) <> '3F')",
                row -> Map.entry(row.getInt(1), row.getBytes(2)),
                weight -> bySlot[Math.min(CharacterWeights.slotOf(weight.getKey()), bySlot.length - 1)] =
                        weight.getValue());
    }

    /** Unicode's own order weighs some pairs as one: a letter with its mark, and a Thai or Lao vowel with the next consonant. */
    private Map<String, byte[]> pairs(CharacterWeights singly) {
        Stream<String> marked = IntStream.range(0x400, 0x1C00)
                .mapToObj(point -> Normalizer.normalize(Character.toString(point), Normalizer.Form.NFD));
        Stream<String> reordered = IntStream.of(0xE00, 0xE80)
                .boxed()
                .flatMap(script -> IntStream.range(0, 5 * 46)
                        .mapToObj(i ->
                                Character.toString(script + 0x40 + i / 46) + Character.toString(script + 1 + i % 46)));
        List<String> candidates = Stream.of(
                        marked, reordered, Stream.of("l\u00b7", "L\u00b7", "\u0e4d\u0e32", "\u0ecd\u0eb2"))
                .flatMap(texts -> texts)
                .filter(text -> text.length() == 2 && fits(text))
                .distinct()
                .toList();
        List<String> theirs = ask(candidates.stream()
                .map(pair -> "HEX(WEIGHT_STRING(" + collated(pair) + "))")
                .toList());
        Map<String, byte[]> pairs = new HashMap<>();
        for (int i = 0; i < candidates.size(); i++) {
            byte[] weight = HexFormat.of().parseHex(theirs.get(i));
            if (!Arrays.equals(weight, singly.of(candidates.get(i)))) {
                pairs.put(candidates.get(i), weight);
            }
        }
        return pairs;
    }

    /**
     * Whether a text's weight is that of its characters in turn. It is not if the collation has several levels, or
     * takes some letters together, as Czech does "ch".
     */
    private boolean weighsEachCharacter(CharacterWeights weights) {
        String letterPairs = IntStream.range(0, 26 * 26)
                .mapToObj(i -> Character.toString('a' + i / 26) + Character.toString('a' + i % 26))
                .collect(Collectors.joining());
        String text = String.join("", samples()) + letterPairs;
        return Arrays.equals(
                weights.of(text),
                HexFormat.of().parseHex(session.text("SELECT HEX(WEIGHT_STRING(" + collated(text) + "))")));
    }

    private boolean comparesAlike(CharacterWeights weights) {
        Comparator<String> ours = Comparator.comparing(weights::key, Arrays::compareUnsigned);
        List<String> sorted = samples().stream().sorted(ours).toList();
        return ask(IntStream.range(1, sorted.size())
                        .mapToObj(i -> "STRCMP(" + collated(sorted.get(i - 1)) + ", " + collated(sorted.get(i)) + ")")
                        .toList())
                .equals(IntStream.range(1, sorted.size())
                        .mapToObj(i -> String.valueOf(Integer.signum(ours.compare(sorted.get(i - 1), sorted.get(i)))))
                        .toList());
    }

    private List<String> samples() {
        return CollationSamples.sorted().stream().filter(this::fits).toList();
    }

    private boolean fits(String text) {
        int last = switch (charset) {
            case "utf8mb4", "utf16" -> Character.MAX_CODE_POINT;
            case "latin1" -> 0xFF;
            case "ascii" -> 0x7F;
            default -> PLANE - 1;
        };
        return text.codePoints().allMatch(point -> point <= last);
    }

    private List<String> ask(List<String> expressions) {
        return expressions.isEmpty()
                ? List.of()
                : List.of(session.text("SELECT CONCAT_WS(',', " + String.join(", ", expressions) + ") AS answers")
                        .split(",", -1));
    }

    private String collated(String text) {
        return "CONVERT(_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "' USING " + charset
                + ") COLLATE " + name;
    }
}
