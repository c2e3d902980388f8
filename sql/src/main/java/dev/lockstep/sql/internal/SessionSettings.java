package dev.lockstep.sql.internal;

import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import dev.lockstep.sql.internal.table.DeclaredCollation;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the {@code SET} statements of a flow or a query have said so far.
 *
 * @param accepted the hazards, as in {@code SET lockstep.exact_text = on}
 * @param timeZone is absent while the source's own applies
 * @param collations those that the flow has created, the latest first
 */
public record SessionSettings(
        Set<Caveat.Hazard> accepted, Optional<String> timeZone, List<DeclaredCollation> collations) {
    static final SessionSettings NONE = new SessionSettings(Set.of(), Optional.empty(), List.of());

    private static final List<String> SCOPES = List.of("set ", "set session ", "set local ");

    /** The settings after a statement, if it is one that changes them. */
    Optional<SessionSettings> after(Tokens tokens) {
        if (tokens.take("set lockstep .")) {
            return Optional.of(withHazard(tokens));
        } else if (Stream.of("reset timezone", "reset time zone", "reset all").anyMatch(tokens::take)) {
            return Optional.of(new SessionSettings(accepted, Optional.empty(), collations));
        } else if (SCOPES.stream().anyMatch(scope -> tokens.take(scope + "timezone"))) {
            expectAssignment(tokens);
        } else if (SCOPES.stream().noneMatch(scope -> tokens.take(scope + "time zone"))) {
            return Optional.empty();
        }
        Optional<String> zone =
                tokens.take("default") || tokens.take("local") ? Optional.empty() : Optional.of(zone(tokens));
        tokens.expectEnd();
        return Optional.of(new SessionSettings(accepted, zone, collations));
    }

    private SessionSettings withHazard(Tokens tokens) {
        Name name = tokens.label();
        List<Caveat.Hazard> hazards = Stream.of(Caveat.Hazard.values())
                .filter(each -> !each.setting().isEmpty())
                .toList();
        List<String> settings = hazards.stream().map(Caveat.Hazard::setting).toList();
        if (!settings.contains(name.text())) {
            throw name.location().unknown("there is no setting lockstep." + name.text(), name.text(), settings);
        }
        Caveat.Hazard hazard = hazards.get(settings.indexOf(name.text()));
        expectAssignment(tokens);
        Token value = tokens.next();
        tokens.expectEnd();
        Set<Caveat.Hazard> changed = new HashSet<>(accepted);
        switch (value.value()) {
            case "on", "true" -> changed.add(hazard);
            case "off", "false" -> changed.remove(hazard);
            default -> throw value.location().invalid("the setting is on or off");
        }
        return new SessionSettings(Set.copyOf(changed), timeZone, collations);
    }

    private static void expectAssignment(Tokens tokens) {
        if (!tokens.take("to")) {
            tokens.expect("=");
        }
    }

    private static String zone(Tokens tokens) {
        Location location = tokens.location();
        String zone;
        if (tokens.take("interval")) {
            zone = "interval '" + tokens.next().value() + "'";
            TypeName.skipIntervalFields(tokens);
        } else {
            zone = (tokens.at("-") || tokens.at("+") ? tokens.next().value() : "")
                    + tokens.next().value();
        }
        try {
            Zone unused = Zone.ofSetting(zone);
        } catch (LockstepException e) {
            throw location.invalid(e.plainMessage());
        }
        return zone;
    }

    SessionSettings with(DeclaredCollation collation) {
        return new SessionSettings(accepted, timeZone, Lists.concat(List.of(collation), collations));
    }

    /** Without the collations that a statement does not name. */
    SessionSettings forStatement(List<Token> words) {
        return new SessionSettings(
                accepted,
                timeZone,
                collations.stream()
                        .filter(collation -> words.stream()
                                .anyMatch(word ->
                                        word.value().equals(collation.name().name())))
                        .toList());
    }

    StatementLocale localeOver(Catalog catalog) {
        return new StatementLocale(
                catalog.locale(),
                timeZone,
                name -> collations.stream()
                        .filter(each -> each.answersTo(name))
                        .findFirst()
                        .flatMap(DeclaredCollation::collation),
                accepted.contains(Caveat.Hazard.LOOSE_TEXT));
    }

    /** The statements that lead to these settings, a line each. */
    String sql() {
        return accepted.stream()
                        .sorted()
                        .map(hazard -> hazard.acceptance() + "\n")
                        .collect(Collectors.joining())
                + timeZone.map(zone -> "SET timezone = '" + zone.replace("'", "''") + "';\n")
                        .orElse("")
                + collations.stream().map(DeclaredCollation::sql).collect(Collectors.joining());
    }
}
