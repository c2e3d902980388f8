package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads field names by guessing that each is followed by the one that followed it last time. Events repeat their
 * shape, and confirming a guess is much faster than reading a name. Equal names give the same string.
 */
final class FieldNames {
    private static final int MAX_REMEMBERED = 4096;

    private static final class Name {
        final String text;
        final Literal quoted;
        /** With the comma before it and the colon after, as Debezium writes it. */
        final Literal punctuated;

        @Nullable
        Name successor;

        Name(String text) {
            this.text = text.intern();
            String json = '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
            this.quoted = new Literal(json);
            this.punctuated = new Literal("," + json + ":");
        }
    }

    private final Map<String, Name> remembered = new HashMap<>();
    private final Name start = new Name("");
    private Name previous = start;

    /** Moves into the object at hand, as {@link #next} moves on. */
    @Nullable
    String first(JsonScanner json) {
        previous = start;
        return json.enter('}') ? read(json) : null;
    }

    /** Moves from the end of a value to the next one, and gives its field's name, or null at the object's end. */
    @Nullable
    String next(JsonScanner json) {
        Name guess = previous.successor;
        if (guess != null && json.take(guess.punctuated)) {
            json.skipSpace();
            previous = guess;
            return guess.text;
        }
        return json.nextMember('}') ? read(json) : null;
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
        Name name = remembered.computeIfAbsent(written.string().toString(), Name::new);
        previous.successor = name;
        return name;
    }
}
