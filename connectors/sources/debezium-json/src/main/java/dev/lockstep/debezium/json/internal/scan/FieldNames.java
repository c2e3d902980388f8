package dev.lockstep.debezium.json.internal.scan;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads field names by guessing that each is followed by the one that followed it last time. Events repeat their
 * shape, and confirming a guess is much faster than reading a name. Equal names give the same string.
 */
public final class FieldNames {
    private static final int MAX_REMEMBERED = 4096;
    private static final int MAX_NAME_BYTES = 1024;

    private static final class Name {
        final String text;
        final ExpectedText quoted;
        /** With the comma before it and the colon after, as Debezium writes it. */
        final ExpectedText punctuated;

        @Nullable
        Name successor;

        Name(String written, String text) {
            this.text = text.intern();
            String json = '"' + new String(JsonStringEncoder.getInstance().quoteAsString(written)) + '"';
            this.quoted = new ExpectedText(json);
            this.punctuated = new ExpectedText("," + json + ":");
        }
    }

    private final Map<String, Name> remembered = new HashMap<>();
    private final Name start = new Name("", "");
    private final UnaryOperator<String> spelling;
    private Name previous = start;

    private FieldNames(UnaryOperator<String> spelling) {
        this.spelling = spelling;
    }

    static FieldNames asWritten() {
        return new FieldNames(UnaryOperator.identity());
    }

    public static FieldNames inLowerCase() {
        return new FieldNames(name -> name.toLowerCase(Locale.ROOT));
    }

    /** Moves into the object at hand, as {@link #next} moves on. */
    @Nullable
    public String first(JsonScanner json) {
        previous = start;
        return json.enter('}') ? read(json) : null;
    }

    /** Moves from the end of a value to the next one, and gives its field's name, or null at the object's end. */
    @Nullable
    public String next(JsonScanner json) {
        Name guess = previous.successor;
        if (guess != null && json.take(guess.punctuated)) {
            json.skipSpace();
            previous = guess;
            return guess.text;
        }
        return json.nextMember('}') ? read(json) : null;
    }

    /**
     * The fast path for a row. It reads fields for as long as their names are the guessed ones and their values are plain,
     * which is usually to the row's end. It fills the arrays from the index {@code from}, and gives the next free index.
     */
    int readExpected(JsonScanner json, String[] names, JsonValue[] values, int from) {
        byte[] line = json.buffer();
        int at = json.position();
        int field = from;
        Name last = previous;
        for (Name guess = last.successor; guess != null && field < values.length; guess = last.successor) {
            if (!guess.punctuated.isAt(line, at) || !values[field].readPlain(line, at + guess.punctuated.length())) {
                break;
            }
            at = values[field].end();
            names[field++] = guess.text;
            last = guess;
        }
        previous = last;
        json.moveTo(at);
        return field;
    }

    private String read(JsonScanner json) {
        Name guess = previous.successor;
        previous = guess != null && json.take(guess.quoted) ? guess : learn(json);
        json.passColon();
        return previous.text;
    }

    private Name learn(JsonScanner json) {
        if (remembered.size() == MAX_REMEMBERED) {
            remembered.values().forEach(name -> name.successor = null);
            remembered.clear();
        }
        json.expectName();
        JsonValue written = new JsonValue();
        written.read(json);
        if (written.raw().length() > MAX_NAME_BYTES) {
            throw ErrorCode.EVENT_TOO_LARGE
                    .error("a field's name is too long")
                    .with(Fact.LIMIT, MAX_NAME_BYTES + " bytes");
        }
        Name name =
                remembered.computeIfAbsent(written.string().toString(), text -> new Name(text, spelling.apply(text)));
        previous.successor = name;
        return name;
    }
}
