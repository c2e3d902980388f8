package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** A request's query. One that is misspelt or repeated is refused, since ignoring it would answer another question. */
record UrlParameters(Map<String, List<String>> byName) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");
    private static final Pattern IDENTITY = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    static UrlParameters of(@Nullable String query, String... known) {
        Map<String, List<String>> byName = new HashMap<>();
        try {
            UrlEncoded.decodeTo(
                    Objects.requireNonNullElse(query, ""),
                    (name, value) -> byName.computeIfAbsent(name, unused -> new ArrayList<>())
                            .add(value),
                    UTF_8);
        } catch (IllegalArgumentException e) {
            throw refused("the query is not percent-encoded UTF-8");
        }
        for (String name : byName.keySet()) {
            if (!List.of(known).contains(name)) {
                throw refused("there is no parameter '" + name + "'; this path takes " + List.of(known));
            }
        }
        return new UrlParameters(byName);
    }

    List<String> all(String name) {
        return byName.getOrDefault(name, List.of());
    }

    Optional<String> text(String name) {
        if (all(name).size() > 1) {
            throw refused(name + " is given twice");
        }
        return all(name).stream().findAny();
    }

    Optional<Long> number(String name) {
        return text(name).map(text -> number(name, text));
    }

    String view() {
        return text("view").orElseThrow(() -> refused("name a view, as in ?view=revenue"));
    }

    Optional<UUID> identity() {
        return text("identity").map(UrlParameters::identity);
    }

    static long number(String name, String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw refused(name + " is a whole number from 0 on, not '" + text + "'");
        }
        return Long.parseLong(text);
    }

    static UUID identity(String text) {
        if (!IDENTITY.matcher(text).matches()) {
            throw refused("an identity is a UUID, not '" + text + "'");
        }
        return UUID.fromString(text);
    }

    static LockstepException refused(String message) {
        return ErrorCode.BAD_ARGUMENT.error(message);
    }
}
