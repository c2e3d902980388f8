package dev.lockstep.expressions.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.JsonStrings;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.util.ArrayList;
import java.util.List;

/** Writes a document anew in one pass over its tokens, so at any depth. */
public final class JsonRewriter {
    private static final String PUNCTUATION = "{}[],:";
    private static final int INDENT = 4;

    private JsonRewriter() {}

    /** Without the members whose value is null. A json also loses its white space and its needless escapes. */
    public static byte[] withoutNulls(JsonFlavor notation, byte[] value) {
        List<String> kept = new ArrayList<>();
        for (String token : tokens(value)) {
            int last = kept.size() - 1;
            if (token.equals("null") && last >= 0 && kept.get(last).equals(":")) {
                // The key and the colon go, and the comma before them if there is one.
                kept.subList(kept.get(last - 2).equals(",") ? last - 2 : last - 1, kept.size())
                        .clear();
            } else if (!token.equals(",") || !kept.get(last).equals("{")) {
                kept.add(token);
            }
        }
        StringBuilder text = new StringBuilder();
        for (String token : kept) {
            boolean mayHaveOddEscapes = notation == JsonFlavor.JSON && token.indexOf('\\') >= 0;
            text.append(mayHaveOddEscapes ? TextForm.format(Kind.JSONB, TextForm.parse(Kind.JSONB, token)) : token);
            text.append(notation == JsonFlavor.JSONB && (token.equals(",") || token.equals(":")) ? " " : "");
        }
        return text.toString().getBytes(UTF_8);
    }

    /** As {@code jsonb_pretty} lays it out. */
    public static String indented(byte[] value) {
        StringBuilder text = new StringBuilder();
        int depth = 0;
        boolean startsLine = false;
        for (String token : tokens(value)) {
            boolean opens = token.equals("{") || token.equals("[");
            boolean closes = token.equals("}") || token.equals("]");
            depth -= closes ? 1 : 0;
            if (startsLine || closes) {
                text.append('\n').append(" ".repeat(INDENT * depth));
            }
            text.append(token).append(token.equals(":") ? " " : "");
            depth += opens ? 1 : 0;
            Jsonb.checkDepth(depth);
            startsLine = opens || token.equals(",");
        }
        return text.toString();
    }

    private static List<String> tokens(byte[] json) {
        List<String> tokens = new ArrayList<>();
        int at = 0;
        while (at < json.length) {
            int end = json[at] == '"' ? JsonStrings.end(json, at) : at + 1;
            while (end < json.length && isInWord(json[at]) && isInWord(json[end])) {
                end++;
            }
            if (json[at] > ' ') {
                tokens.add(new String(json, at, end - at, UTF_8));
            }
            at = end;
        }
        return tokens;
    }

    private static boolean isInWord(byte unit) {
        return unit > ' ' && unit != '"' && PUNCTUATION.indexOf(unit) < 0;
    }
}
