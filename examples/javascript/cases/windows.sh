echo prêt 🙂
