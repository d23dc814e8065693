// A Plycourt bot in C++. It plays every game, and picks the legal move nearest the list's middle.
//
//     c++ -O2 -o bot bot.cpp && plycourt check stdio:./bot

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

std::vector<std::string> split(const std::string& list) {
    std::vector<std::string> moves;
    std::istringstream stream(list == "-" ? "" : list);
    for (std::string move; std::getline(stream, move, ',');) moves.push_back(move);
    return moves;
}

std::string choose(const std::vector<std::string>& legal, const std::vector<std::string>& played) {
    // Replay `played` on a board of your own here, and search it.
    std::cout << "# " << played.size() << " moves so far\n";  // any other line starts with #
    return legal[legal.size() / 2];
}

int main() {
    // The side is X or O, and the milliseconds are "-" when time is not limited.
    std::string side, milliseconds, legal, played;
    while (std::cin >> side >> milliseconds >> legal >> played) {
        std::string move = choose(split(legal), split(played));
        std::cout << move << std::endl;  // endl flushes it, or it would never be sent
    }
}
