---@meta

secrets = {}
