"""Standing orders: how a planner wants its subgoals carried out, with no call for each turn of a battle."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Orders(BaseModel):
    """What the tree and the battler may do. The defaults leave every choice to them."""

    model_config = ConfigDict(frozen=True)

    spend: tuple[str, ...] | None = None  # the only items that may be used unasked; None for any
    keep: tuple[str, ...] = ()  # items that are never used unasked, and moves that are never forgotten
    catch: tuple[str, ...] = ()  # species that are caught when met, unless the player has one
    fight_wild: bool = False  # wild creatures that are only in the way are fought, and not fled from
    avoid_trainers: bool = False  # routes keep out of trainers' sight where that is quicker than the battle
    switch: bool = True  # a creature that has not fainted may be called back
    press_on: bool = False  # a subgoal goes on although the party has grown weak
    cure_poison: bool = False  # outside battle, with what may be spent
    insist: bool = False  # the next subgoal tries the ways on which the player was turned back before
    # What a talk, a choice or a press leaves open for the planner. "menus" includes lists of answers,
    # and "questions" adds those of yes or no.
    leave_open: Literal["nothing", "menus", "questions"] = "nothing"

    def may_spend(self, item: str) -> bool:
        return item not in self.keep and (self.spend is None or item in self.spend)
