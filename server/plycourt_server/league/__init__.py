"""A standing competition: students hand in versions, which are checked, played and rated.

As a kind of run (`kind`), a league is a stored `plan`, the `pairings` that choose its games, a
`leaderboard`, and the `tables` of its report. While it is served, `api` lets students in, `uploads`
receives their files, and `submissions` checks those. Each change that `membership` works out is
then saved through `state`.
"""
